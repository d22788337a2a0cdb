#include "cli_fixture.h"
#include "core/base/text.h"
#include "ops/compare/judge/comparison.h"
#include "ops/compare/judge/variants.h"
#include "ops/devices/devices.h"
#include "ops/filters/filters.h"

namespace voxscope::testing {
namespace {

// Without spaces and line breaks.
std::string packed(std::string json) {
  std::erase_if(json, [](char letter) { return letter == ' ' || letter == '\n'; });
  return json;
}

TEST_F(CommandLine, CompareExitsByWhatItFinds) {
  put("a.npy", row_image({1, 2, 3, 4}));
  put("b.npy", row_image({1, 2, 3.5, 4}));
  put("short.npy", row_image({1, 2, 3}));
  folder.write("broken.npy", "not an array");
  EXPECT_THAT(output_of("voxscope compare a.npy a.npy"), HasSubstr("Match: all 4 voxels are equal."));
  EXPECT_THAT(output_of("voxscope compare b.npy a.npy --atol 0.5 --rtol 0"), HasSubstr("within tolerance"));
  const Finished wrong = run("voxscope compare b.npy a.npy --json");
  EXPECT_EQ(wrong.code, 1);
  EXPECT_THAT(packed(wrong.out), AllOf(HasSubstr(R"("match":false,)"), HasSubstr(R"("mismatches":1,)"),
                                       HasSubstr(R"("worst_voxel":[2,0,0],"max_abs":0.5,)"),
                                       HasSubstr(R"("rmse":0.25,)"), HasSubstr(R"("causes":[],)")));
  const Finished shorter = run("voxscope compare short.npy a.npy --json");
  EXPECT_EQ(shorter.code, 1);
  EXPECT_THAT(packed(shorter.out), HasSubstr(R"("causes":["geometry"])"));
  for (const std::string command : {"voxscope compare", "voxscope identify"}) {
    EXPECT_THAT(refusal_of(command + " broken.npy a.npy"), HasSubstr("broken.npy"));
    EXPECT_THAT(refusal_of(command + " a.npy absent.npy --json"), HasSubstr("absent.npy"));
  }
  EXPECT_THAT(refusal_of("voxscope compare a.npy a.npy --rtol -1"), HasSubstr("rtol"));
}

TEST_F(CommandLine, IdentifyNamesAConventionOrExitsWithOne) {
  put("in.npy", image_of(random_tensor(random, DType::float32, {2, 3, 5, 6, 7})));
  put("other.npy", image_of(random_tensor(random, DType::float32, {2, 3, 9, 9, 9})));
  put("flat.npy", row_image({1, 2}));
  output_of("voxscope upsample in.npy out.npy --size 9 --align-corners --dtype float16");
  EXPECT_THAT(output_of("voxscope identify in.npy out.npy"),
              AllOf(HasSubstr("Matches linear with align_corners, rounded to float16."), HasSubstr("SciPy")));
  const Finished unknown = run("voxscope identify in.npy other.npy --json");
  EXPECT_EQ(unknown.code, 1);
  EXPECT_THAT(packed(unknown.out), HasSubstr(R"("convention":null,)"));
  EXPECT_THAT(refusal_of("voxscope identify in.npy flat.npy"), HasSubstr("(2, 3, 5, 6, 7)"));
}

TEST_F(CommandLine, AdjointSaysWhichDeviceItChecked) {
  EXPECT_THAT(packed(output_of("voxscope adjoint --from 9,8,7 --to 20,5,13 --device emulator --json")),
              HasSubstr(R"("device":"emulator","verdict":"pass")"));
  EXPECT_EQ(run("VOXSCOPE_EMULATOR_FAULT=result voxscope adjoint --from 5 --to 9 --device emulator").code, 1);
  EXPECT_THAT(refusal_of("voxscope adjoint --from 9"), HasSubstr("--to is missing"));
}

TEST_F(CommandLine, TwoDevicesAreComparedOnlyIfBothCompute) {
  const std::filesystem::path program = trim(output_of("command -v voxscope"));
  const std::filesystem::path emulator = program.parent_path() / "../cann-emulator";
  setenv("VOXSCOPE_EMULATOR", emulator.c_str(), 1);
  const Step step{.filter = &filter_named("upsample"), .settings = {{{"scale", Numbers{2}}}}};
  const auto run_on = [&](Device device, DType dtype) {
    return on_two_devices(step, array_source(row_image({1, 5, 2}, dtype)), device);
  };
  const auto [result, reference] = run_on(Device::emulator, DType::float32);
  EXPECT_EQ(result.name, "upsample on emulator");
  EXPECT_EQ(reference.device, "cpu");
  EXPECT_TRUE(compare(result.image, reference.image).match());
  EXPECT_THAT(error_of([&] { run_on(Device::emulator, DType::float64); }),
              HasSubstr("left upsample to the CPU"));
  EXPECT_THAT(error_of([&] { run_on(Device::automatic, DType::float32); }), HasSubstr("choose two of"));
  if (!device_statuses().at(1).available) {
    EXPECT_THAT(error_of([&] { run_on(Device::ascend, DType::float32); }),
                HasSubstr("ascend is not available"));
  }
  unsetenv("VOXSCOPE_EMULATOR");
}

TEST_F(CommandLine, CompareAndIdentifyExplainFaultsInARealScan) {
  const std::filesystem::path head = "/usr/share/mricron/templates/ch2.nii.gz";
  if (!std::filesystem::exists(head)) GTEST_SKIP() << "mricron-data is not here";
  output_of(text("voxscope resample {} scan.npy --spacing 2", head.string()));
  const Image scan = get("scan.npy");
  const auto finding_for = [&](const std::function<void(const Tensor&)>& damage) {
    const Image faulty = image_of(Tensor(DType::float32, scan.voxels.shape()));
    copy(scan.voxels, faulty.voxels);
    damage(faulty.voxels);
    write_image(*array_source(faulty), folder / "faulty.npy", Overwrite::allow);
    return run("voxscope compare faulty.npy scan.npy").out;
  };
  EXPECT_THAT(finding_for([&](const Tensor& voxels) { copy(scan.voxels, voxels, {x_axis}); }),
              HasSubstr("Equal after flipping x."));
  EXPECT_THAT(finding_for([](const Tensor& voxels) { fill_with(voxels.slice(z_axis, {17, 18}), 0); }),
              HasSubstr("lie in slice z=17."));
  EXPECT_THAT(finding_for([&](const Tensor& voxels) {
                copy(scan.voxels.slice(y_axis, {0, 108}), voxels.slice(y_axis, {1, 109}));
              }),
              HasSubstr("+1 voxel along y"));
  output_of("voxscope upsample scan.npy big.npy --size 100,120,70 --align-corners --dtype uint8");
  EXPECT_THAT(output_of("voxscope identify scan.npy big.npy"),
              HasSubstr("Matches linear with align_corners, rounded to whole"));
}

TEST_F(CommandLine, SavesTheErrorOfEachVoxel) {
  put("ours.npy", row_image({1.5, 2, 6}));
  put("theirs.npy", row_image({1.5, 4, 4}));
  const std::string line = "voxscope compare ours.npy theirs.npy --error-map errors.npy";
  for (const auto& [flags, errors] : {std::pair{"", Values{0, -2, 2}},
                                      {" --error absolute --force", Values{0, 2, 2}},
                                      {" --error relative --force", Values{0, 0.5, 0.5}}}) {
    EXPECT_EQ(run(line + flags).code, 1);
    EXPECT_EQ(get("errors.npy").voxels.values(), errors) << flags;
  }
  EXPECT_THAT(refusal_of(line), HasSubstr("--force"));
}

}  // namespace
}  // namespace voxscope::testing
