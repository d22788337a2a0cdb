// What crosses to the device and back, slabs, faults in the middle of a chain, and the choice that `auto`
// makes.

#include "core/base/text.h"
#include "ops/devices/device_image.h"
#include "steps.h"

namespace voxscope::testing {
namespace {

class Chains : public EmulatedSteps {
 public:
  // Each step is exact, so that the result has the CPU's bits wherever each ran.
  static Pipeline exact_chain() {
    return {step("resample", {{"spacing", Numbers{0.7}}, {"method", "nearest"}}),
            step("kth", {{"radius", Numbers{1, 0, 0}}, {"percentile", 50.0}}),
            step("pool", {{"size", Numbers{5}}, {"mode", "max"}})};
  }

  static Index uploaded(const Outcome& outcome) { return outcome.traffic->uploaded_bytes; }
  static Index downloaded(const Outcome& outcome) { return outcome.traffic->downloaded_bytes; }
};

// Tables take a few numbers for each voxel of a side, or of a face where the grid is oblique.
TEST_F(Chains, UploadTheInputOnceAsItsOwnTypeAndDownloadTheResultOnce) {
  const Image input = scan(DType::int16, {1, 1, 24, 24, 192});
  const Pipeline steps{step("resample", {{"spacing", Numbers{0.9}}, {"dtype", "same"}}),
                       step("resample", like(input, oblique)),
                       step("resample", like(input, mirrored)),
                       step("kth", {{"radius", Numbers{1, 0, 0}}, {"k", 2.0}}),
                       step("variance", {{"radius", Numbers{0, 1, 0}}}),
                       step("select", {{"values", Numbers{0, 1, 2}}})};
  const std::vector<Outcome> outcomes = run_on({open(), false}, steps, input);
  const Index bytes = input.voxels.byte_size();
  EXPECT_EQ(downloaded(outcomes.back()), 0);
  voxels_of(outcomes.back());
  const Index result_bytes = voxels_of(outcomes.back()).byte_size();
  EXPECT_EQ(downloaded(outcomes.back()), result_bytes);
  EXPECT_GE(uploaded(outcomes[0]), bytes);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    EXPECT_LT(uploaded(outcomes[i]) - (i == 0 ? bytes : 0), bytes / 10) << i;
    if (i + 1 == outcomes.size()) break;
    // The counts of what was clipped.
    EXPECT_LE(downloaded(outcomes[i]), 16) << i;
    EXPECT_TRUE(as_device_image(outcomes[i].image)->has_stayed_on_device()) << i;
  }
}

TEST_F(Chains, ReuseTheirBuffers) {
  std::atomic<int> allocations = 0;
  const auto npu = std::make_shared<ascend::Npu>(
      watching([&](const std::string& symbol) { allocations += symbol.starts_with("aclrtMalloc"); }));
  const Image input = scan();
  const auto run = [&] { voxels_of(run_on({npu, false}, exact_chain(), input).back()); };
  run();
  EXPECT_GT(allocations.exchange(0), 0);
  run();
  EXPECT_EQ(allocations, 0);
}

TEST_F(Chains, RunAVolumeThatIsLargerThanTheDevicesMemory) {
  const Image input = scan(DType::float32, {1, 1, 45, 30, 33});
  setenv("VOXSCOPE_EMULATOR_MEMORY", "0.15", 1);
  const auto npu = open();
  ASSERT_LT(npu->free_bytes(), input.voxels.byte_size());
  const std::vector<std::pair<Step, double>> cases{
      {step("resample", {{"spacing", Numbers{0.9}}}), 1e-3},
      {step("resample", like(input, oblique)), 5e-3},
      {step("upsample", {{"scale", Numbers{1.1}}, {"mode", "nearest"}}), 0},
      {step("upsample-backward", {{"size", Numbers{20, 17, 31}}}), 1e-3},
      {step("pool", {{"size", Numbers{20, 17, 31}}}), 1e-3},
      {step("pool", {{"size", Numbers{20, 17, 31}}, {"mode", "max"}}), 0},
      {step("kth", {{"radius", Numbers{0, 0, 1}}, {"k", 2.0}}), 0},
      {step("variance", {{"axis", "z"}}), 1e-2},
      {step("select", {{"values", Numbers{input.voxels.values()[5]}}}), 0}};
  for (const auto& [each, tolerance] : cases)
    EXPECT_TRUE(agree(run_on({npu, false}, {each}, input)[0], run_on({}, {each}, input)[0], tolerance))
        << each.filter->id;
}

TEST_F(Chains, SendAnInputOnceAlthoughItsSlabsOverlap) {
  const Image input = scan(DType::int16, {1, 1, 16, 32, 64});
  // A small limit makes small slabs.
  const Context limited{.resources = make_resources({.memory_bytes = 1 << 20})};
  const Pipeline steps{step("kth", {{"radius", Numbers{0, 0, 2}}, {"k", 2.0}})};
  const Outcome outcome = run_on({open(), false}, steps, input, limited)[0];
  EXPECT_TRUE(agree(outcome, run_on({}, steps, input)[0], 0));
  EXPECT_LT(uploaded(outcome), input.voxels.byte_size() * 11 / 10);
}

TEST_F(Chains, StopBetweenSlabs) {
  std::stop_source stop;
  std::atomic<int> slabs = 0;
  const auto npu = std::make_shared<ascend::Npu>(watching([&](const std::string& symbol) {
    if (symbol == "aclnnSWhereGetWorkspaceSize") stop.request_stop();
    slabs += symbol == "aclrtSynchronizeStream";
  }));
  slabs = 0;
  const Context limited{.stop = stop.get_token(), .resources = make_resources({.memory_bytes = 1 << 17})};
  const Image input = scan(DType::int16, {1, 1, 32, 32, 32});
  EXPECT_THAT(error_of([&] { run_on({npu}, {step("select", {{"values", Numbers{3}}})}, input, limited); }),
              HasSubstr("cancelled"));
  EXPECT_LE(slabs, 1) << "of 32";
}

// The fault strikes at each of its occasions in turn, until the chain has no more of them.
TEST_F(Chains, RecoverFromOrReportEveryFaultAnywhereWithoutALeak) {
  const Image input = scan(DType::int16, {1, 1, 3, 4, 5});
  const Outcome expected = run_on({}, exact_chain(), input).back();
  const auto is_struck = [&](const std::string& fault, bool falls_back) {
    const auto npu = open();
    const int64_t idle = voxscopeEmulatorLiveObjects();
    inject(fault.c_str());
    std::string reasons;
    const std::string error = error_of([&] {
      const std::vector<Outcome> outcomes = run_on({npu, falls_back}, exact_chain(), input);
      EXPECT_TRUE(agree(outcomes.back(), expected, 0)) << fault;
      for (const Outcome& outcome : outcomes) {
        const DeviceImage* image = as_device_image(outcome.image);
        reasons += image != nullptr ? image->record()->late_reason : outcome.device_reason;
      }
    });
    inject("");
    EXPECT_EQ(falls_back ? error : reasons, falls_back ? "no error" : "") << fault;
    // A device that has lost work is not touched again, and gives its buffers back when it is closed.
    if (!fault.starts_with("synchronize")) {
      npu->release_idle();
      EXPECT_EQ(voxscopeEmulatorLiveObjects(), idle) << fault;
    }
    return (reasons + error).contains("is injected");
  };
  for (const char* fault : {"upload", "download", "event", "descriptor", "plan", "launch", "synchronize"}) {
    int occasion = 1;
    for (; is_struck(text("{}@{}", fault, occasion), true); ++occasion)
      EXPECT_TRUE(is_struck(text("{}@{}", fault, occasion), false));
    EXPECT_GT(occasion, 1) << fault;
    EXPECT_EQ(voxscopeEmulatorLiveObjects(), 0) << fault;
  }
  // A lack of memory that passes may not show at all.
  for (int occasion = 1; occasion < 16; ++occasion) {
    is_struck(text("memory@{}", occasion), true);
    is_struck(text("workspace@{}", occasion), true);
  }
}

TEST_F(Chains, GoOnOnTheCpuWhenTheDeviceIsLostWithAResultOnIt) {
  const Image input = scan();
  const DeviceChoice placement{open()};
  Evaluator evaluator(
      0, [&](const StepToPlace& next, const Context& context) { return placed(next, placement, context); });
  const Pipeline steps = exact_chain();
  const Outcome first = evaluator.apply(steps[0], array_source(input));
  inject("synchronize");
  const Outcome second = evaluator.apply(steps[1], first.image);
  EXPECT_THAT(second.device_reason, HasSubstr("507015"));
  EXPECT_TRUE(agree(second, run_on({}, steps, input)[1], 0));
  EXPECT_THAT(as_device_image(first.image)->record()->late_reason, HasSubstr("not used since"));
}

TEST_F(Chains, DoNotPassAFillOfNanOnUnseen) {
  const Image input = scan();
  Given onto = like(input, oblique);
  onto["fill"] = NAN;
  const Pipeline steps{step("resample", onto), step("kth", {{"axis", "x"}, {"percentile", 100.0}})};
  const std::vector<Outcome> outcomes = run_on({open()}, steps, input);
  EXPECT_EQ(outcomes[0].device, "emulator");
  EXPECT_THAT(outcomes[1].device_reason, HasSubstr("NaN"));
  EXPECT_TRUE(agree(outcomes[1], run_on({}, steps, input)[1], 1e-3));
}

TEST_F(Chains, AreSentByAutoOnlyWhereTheNpuShouldWin) {
  setenv("VOXSCOPE_EMULATOR_DRY", "1", 1);
  const DeviceChoice automatic{.npu = open(), .weighs = true};
  const Image input = scan(DType::float32, {1, 1, 64, 64, 64});
  const Step median = step("kth", {{"radius", Numbers{2}}, {"percentile", 50.0}});
  const Step select = step("select", {{"values", Numbers{3}}});
  EXPECT_EQ(run_on(automatic, {median}, input, on_threads(1))[0].device, "emulator");
  EXPECT_THAT(run_on(automatic, {median}, input, on_threads(128))[0].device_reason,
              HasSubstr("it should take"));
  const Outcome cheap = run_on(automatic, {select}, input, on_threads(1))[0];
  EXPECT_THAT(cheap.device_reason,
              AllOf(HasSubstr("it should take"), HasSubstr(byte_count(5 * input.voxels.count()))));
  EXPECT_EQ(cheap.traffic, nullptr);
  EXPECT_EQ(run_on({automatic.npu, false}, {select}, input)[0].device, "emulator") << "when it is forced";
}

TEST_F(Chains, MakeAutoStartTheNpuOnlyOnceThatWouldHavePaid) {
  setenv("VOXSCOPE_EMULATOR_DRY", "1", 1);
  int starts = 0;
  const DeviceChoice unstarted{.weighs = true, .start = [&] {
                                 ++starts;
                                 return DeviceChoice{open()};
                               }};
  const Image input = scan(DType::float32, {1, 1, 64, 64, 64});
  const auto run = [&] {
    return run_on(unstarted, {step("kth", {{"radius", Numbers{2}}, {"k", 9.0}})}, input, on_threads(1))[0];
  };
  EXPECT_THAT(run().device_reason, HasSubstr("to start"));
  EXPECT_EQ(starts, 0);
  for (int again = 0; again < 1000 && starts == 0; ++again) run();
  EXPECT_EQ(run().device, "emulator");
}

}  // namespace
}  // namespace voxscope::testing
