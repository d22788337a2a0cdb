#include <fstream>
#include <nlohmann/json.hpp>

#include "cli_fixture.h"

namespace voxscope::testing {
namespace {

TEST_F(CommandLine, NeverTakesTheEmulatorForAnNpu) {
  put("in.npy", row_image({1.5, 2, 4}));
  for (const std::string cann : {"$PWD", "$(dirname \"$(command -v voxscope)\")/../cann-emulator"}) {
    const std::string program = "VOXSCOPE_CANN=" + cann + " voxscope ";
    const auto devices = nlohmann::json::parse(output_of(program + "devices --json"));
    EXPECT_EQ(devices.at(1).at("name"), "ascend");
    EXPECT_EQ(devices.at(1).at("available"), false);
    EXPECT_EQ(devices.at(2).at("available"), true);
    EXPECT_THAT(refusal_of(program + "resample in.npy refused.npy --scale 2 --device ascend"),
                HasSubstr(cann == "$PWD" ? "not found" : "not an NPU"));
    EXPECT_THAT(output_of(program + "op var --in in.npy --out v.npy --force --json"), HasSubstr("\"cpu\""));
  }
}

TEST_F(CommandLine, SaysWhereEachStepRan) {
  put("in.npy", row_image({10.5, 20.5}));
  EXPECT_THAT(run("voxscope resample in.npy a.npy --scale 2 --device emulator --save-pipeline p.json").out,
              HasSubstr("resample ran on emulator"));
  EXPECT_THAT(get("a.npy").voxels.values(), ElementsAre(10.5, 13, 18, 20.5));
  EXPECT_THAT(file_bytes(folder / "p.json"), Not(HasSubstr("emulator")));
  EXPECT_THAT(run("VOXSCOPE_EMULATOR_FAULT=memory voxscope run p.json in.npy b.npy --device emulator").out,
              AllOf(HasSubstr("on the CPU, because"), HasSubstr("207001")));
  EXPECT_EQ(file_bytes(folder / "b.npy"), file_bytes(folder / "a.npy"));
  EXPECT_THAT(output_of("voxscope op var --in in.npy --out v.npy --json --device emulator"),
              HasSubstr("\"emulator\""));
  EXPECT_THAT(refusal_of("voxscope op kthvalue --in in.npy --out k.npy -k 9 --device emulator"),
              HasSubstr("161002"));
}

class DeviceChain : public CommandLine {
 public:
  /// What `run --json` prints for a resampling and then the command `second`.
  nlohmann::json chain(const std::string& second, const std::string& device, const std::string& fault = "") {
    output_of("voxscope resample in.nii a.nii --spacing 0.7 --method nearest --save-pipeline a.json --force");
    output_of("voxscope " + second + " a.nii b.nii --save-pipeline b.json --force");
    auto pipeline = nlohmann::json::parse(file_bytes(folder / "a.json"));
    pipeline.at("steps").push_back(nlohmann::json::parse(file_bytes(folder / "b.json")).at("steps").at(0));
    std::ofstream(folder / "both.json") << pipeline;
    return nlohmann::json::parse(output_of("VOXSCOPE_EMULATOR_FAULT=" + fault +
                                           " voxscope run both.json in.nii out.nii --json --force --device " +
                                           device));
  }
};

TEST_F(DeviceChain, GivesTheBytesThatEachStepMoved) {
  const Image input = image_of(random_tensor(random, DType::float32, {1, 1, 20, 20, 20}));
  put("in.nii", input);
  const std::string median = "kth --radius 1 --percentile 50";
  const auto steps = chain(median, "emulator").at("steps");
  const Tensor result = get("out.nii").voxels;
  EXPECT_TRUE(same_bits(result, get("b.nii").voxels));
  EXPECT_NEAR(steps.at(0).at("uploaded_bytes").get<Index>(), input.voxels.byte_size(), 1000);
  EXPECT_EQ(steps.at(0).at("downloaded_bytes"), 0);
  EXPECT_LT(steps.at(1).at("uploaded_bytes"), 1000);
  EXPECT_EQ(steps.at(1).at("downloaded_bytes"), result.byte_size());

  const auto on_cpu = chain(median, "cpu").at("steps").at(1);
  EXPECT_EQ(on_cpu.at("uploaded_bytes"), 0);
  EXPECT_EQ(on_cpu.at("downloaded_bytes"), 0);

  // Both results are lost, and so the CPU computes both.
  const auto lost = chain(median, "emulator", "download").at("steps");
  for (const auto& step : lost) {
    EXPECT_EQ(step.at("device"), "cpu");
    EXPECT_THAT(step.at("device_reason").get<std::string>(), HasSubstr("download"));
  }
  EXPECT_TRUE(same_bits(get("out.nii").voxels, result));
}

TEST_F(DeviceChain, StillCountsTheLabelsInItsMiddle) {
  put("in.nii", random_labels(random, {12, 12, 12}, 5, DType::uint8));
  const auto labels = chain("select --values 2", "cpu").at("labels");
  EXPECT_FALSE(labels.empty());
  EXPECT_EQ(chain("select --values 2", "emulator").at("labels"), labels);
}

TEST_F(CommandLine, SelfTestTimesEachOperatorOnBothSides) {
  const auto times =
      nlohmann::json::parse(
          output_of("VOXSCOPE_EMULATOR_DRY=1 voxscope selftest --device emulator --time --json || true"))
          .at("times");
  EXPECT_EQ(times.size(), 27) << "21 operators and 6 steps";
  for (const auto& row : times) {
    for (const char* column : {"device_ms", "cpu_ms", "expected_npu_ms", "expected_cpu_ms"})
      EXPECT_GT(row.at(column), 0) << row;
  }
}

TEST_F(CommandLine, PrintsOneJsonValueAfterAFallback) {
  put("in.npy", row_image({10.5, 20.5}, DType::float64));
  const auto report =
      nlohmann::json::parse(output_of("voxscope op var --in in.npy --out v.npy --json --device emulator"));
  EXPECT_EQ(report.at("device"), "cpu");
  EXPECT_THAT(report.at("device_reason").get<std::string>(), HasSubstr("not float64"));
  EXPECT_EQ(output_of("voxscope stats in.npy --json --device emulator"),
            output_of("voxscope stats in.npy --json"));
}

TEST_F(CommandLine, SelfTestFailsOnAWrongResult) {
  EXPECT_THAT(output_of("voxscope selftest --device emulator"), HasSubstr(" 0 failed"));
  const Finished wrong = run("VOXSCOPE_EMULATOR_FAULT=result voxscope selftest --device emulator");
  EXPECT_EQ(wrong.code, 1);
  EXPECT_THAT(wrong.out, AllOf(HasSubstr("FAIL"), HasSubstr("in kthvalue on (3, 40, 5) with --dim 1")));
}

TEST_F(CommandLine, SelfTestNeverComparesTheCpuWithItself) {
  for (const char* command : {"VOXSCOPE_CANN=/nowhere voxscope selftest", "voxscope selftest --device cpu"}) {
    const Finished refused = run(command);
    EXPECT_EQ(refused.code, 2);
    EXPECT_THAT(refused.err, HasSubstr("--device emulator"));
  }
}

}  // namespace
}  // namespace voxscope::testing
