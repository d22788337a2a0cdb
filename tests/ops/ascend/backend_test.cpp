#include <set>
#include <thread>

#include "emulated.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/chips.h"
#include "ops/devices/ascend/self_test.h"

namespace voxscope::testing {
namespace {

using ascend::TrialResult;
using AscendBackend = Emulated;
constexpr DType f32 = DType::float32;

Tensor row(const Values& values) {
  return Tensor::of(f32, {1, 1, 1, 1, std::ssize(values)}, values);
}

Upsample stretch(const Values& values, Index size, std::vector<double> scales = {}) {
  return {UpsampleMode::linear,           3, row(values), Shape{1, 1, size}, false, std::move(scales), {},
          Tensor(f32, {1, 1, 1, 1, size})};
}

TEST_F(AscendBackend, GivesPyTorchsValuesAsTheCpuDoes) {
  const auto device = open();
  for (const Backend* backend : std::vector<const Backend*>{&cpu_backend(), device.get()}) {
    const Upsample scaled = stretch({1, 2, 3}, 4, {1, 1, 1.5});
    execute(*backend, scaled);
    EXPECT_TRUE(near(scaled.out.values(), {1, 1.5, 2.1666667, 2.8333333}, 1e-6));

    const UpsampleBackward back{
        UpsampleMode::linear, 3, row({1, 2, 3, 4}), Shape{1, 1, 4}, Shape{1, 1, 1, 1, 2}, true, {}, {},
        row({0, 0})};
    execute(*backend, back);
    EXPECT_TRUE(near(back.grad_input.values(), {3.3333333, 6.666667}, 1e-6));

    const Var var{Tensor::of(f32, {8}, {0, 1.1, 2, 3, 4, 5, 6, 7}), {}, -1, false, Tensor(f32, {})};
    execute(*backend, var);
    EXPECT_TRUE(near(var.out.values(), {4.6120834}, 1e-6));

    const KlDiv loss{Tensor::of(f32, {4, 2}, {0, 1, 2, 3, 4, 5, 6, 7}),
                     Tensor::of(f32, {4, 2}, {1, 1, 1, 2, 2, 2, 3, 3}), Reduction::batchmean, false,
                     Tensor(f32, {})};
    execute(*backend, loss);
    EXPECT_TRUE(near(loss.out.values(), {-13.812361}, 1e-5));
  }
}

TEST_F(AscendBackend, SamplesAGridWithEachPadding) {
  // Along 10, 20, 30, 40 these are the indices -1.5, -0.5, 1.25 and 4.
  const Tensor grid = Tensor::of(f32, {1, 1, 1, 4, 3}, {-1.5, 0, 0, -1, 0, 0, -0.125, 0, 0, 1.25, 0, 0});
  const auto device = open();
  const auto sampled = [&](GridMode mode, GridPadding padding, bool aligned = false) {
    const GridSample call{row({10, 20, 30, 40}), grid, mode, padding, aligned, {}, row({0, 0, 0, 0})};
    execute(*device, call);
    return call.out.values();
  };
  EXPECT_THAT(sampled(GridMode::linear, GridPadding::zeros), ElementsAre(0, 5, 22.5, 0));
  EXPECT_THAT(sampled(GridMode::linear, GridPadding::border), ElementsAre(10, 10, 22.5, 40));
  EXPECT_THAT(sampled(GridMode::linear, GridPadding::reflection), ElementsAre(15, 10, 22.5, 40));
  EXPECT_THAT(sampled(GridMode::nearest, GridPadding::zeros), ElementsAre(0, 10, 20, 0));
  EXPECT_THAT(sampled(GridMode::linear, GridPadding::reflection, true), ElementsAre(17.5, 10, 23.125, 36.25));
}

TEST_F(AscendBackend, PassesTheSelfTestOnEveryChip) {
  for (const char* soc :
       {"Ascend910B4", "Ascend910_9391", "Ascend950PR_9599", "Ascend910B", "Ascend310P3", "Other"}) {
    use_chip(soc);
    std::set<std::string> passed;
    for (const ascend::Trial& trial : ascend::self_test(*open())) {
      EXPECT_NE(trial.verdict, TrialResult::fail) << soc << ' ' << trial.operation << ' ' << trial.reason;
      if (trial.verdict == TrialResult::pass) passed.insert(trial.operation);
    }
    EXPECT_GE(passed.size(), ascend::chip_named(soc) == ascend::Chip::a2 ? 28 : 17) << soc;
  }
}

TEST_F(AscendBackend, SelfTestNamesAHardCaseThatFails) {
  struct SixteenChannels : Backend {
    const char* name() const override { return "faulty"; }
    std::expected<void, std::string> supports(const Call& /*call*/) const override { return {}; }
    void run(const Call& call, const Context& context) const override {
      cpu_backend().run(call, context);
      const auto* pool = std::get_if<AdaptiveAvgPool>(&call);
      if (pool != nullptr && pool->out.rank() == 5 && pool->out.extent(1) > 16)
        fill_with(pool->out.slice(1, {16, 17}), 0);
    }
  };
  std::vector<ascend::Trial> failed = ascend::self_test(SixteenChannels());
  std::erase_if(failed, [](const ascend::Trial& trial) { return trial.verdict != TrialResult::fail; });
  ASSERT_FALSE(failed.empty());
  for (const ascend::Trial& trial : failed)
    EXPECT_THAT(trial.reason, AllOf(HasSubstr("in adaptive_avg_pool3d on ("), HasSubstr("channels=")));
}

TEST_F(AscendBackend, TakesViewsAndChannelsLastFromAnyThread) {
  const auto device = open();
  const auto pooling = [&](const Tensor& self) {
    return AdaptiveMaxPool{2,
                           self,
                           Shape{3, 2},
                           {Layout::nhwc},
                           scattered(random, Tensor(f32, {2, 3, 2, 4})),
                           scattered(random, Tensor(DType::int64, {2, 3, 2, 4}))};
  };
  std::vector<AdaptiveMaxPool> calls;
  for (int i = 0; i < 4; ++i)
    calls.push_back(pooling(scattered(random, random_tensor(random, f32, {2, 7, 5, 4}))));
  {
    std::vector<std::jthread> threads;
    for (const AdaptiveMaxPool& call : calls) threads.emplace_back([&] { execute(*device, call); });
  }
  for (const AdaptiveMaxPool& call : calls) {
    const AdaptiveMaxPool expected = pooling(call.self);
    execute(cpu_backend(), expected);
    EXPECT_TRUE(same_bits(call.out, expected.out));
    EXPECT_TRUE(same_bits(call.indices, expected.indices));
  }
}

TEST_F(AscendBackend, SaysWhatItLeavesToTheCpu) {
  const auto reason = [](const Call& call) { return open()->supports(call).error_or("supported"); };
  EXPECT_THAT(reason(stretch({1, NAN}, 4)), HasSubstr("NaN"));
  EXPECT_THAT(reason(stretch(Values(51, 1), 1)), HasSubstr("above 50"));
  EXPECT_THAT(reason(Var{row({1, 1}), {}, 2, false, Tensor(f32, {})}), HasSubstr("correction"));
  EXPECT_THAT(reason(KlDiv{row({1}), row({0}), Reduction::none, false, row({0})}), HasSubstr("target"));
  EXPECT_THAT(reason(Linspace{Scalar{0}, Scalar{9}, 4, Tensor(DType::int32, {4})}), HasSubstr("integers"));
  EXPECT_THAT(reason(UpsampleBackward{UpsampleMode::nearest,
                                      3,
                                      row(Values(82, 1)),
                                      Shape{1, 1, 82},
                                      Shape{1, 1, 1, 1, 2},
                                      false,
                                      {},
                                      {},
                                      row({0, 0})}),
              HasSubstr("neighbouring"));
  use_chip("Ascend310B1");
  EXPECT_EQ(reason(stretch({1, 2}, 4)), "this chip has no UpsampleTrilinear3d");
}

TEST_F(AscendBackend, ReportsAFailedStart) {
  EXPECT_THAT(error_of([] { ascend::load_library({EMULATOR_FOLDER "/include"}); }), HasSubstr("not found"));
  EXPECT_THAT(error_of([] { const ascend::Npu npu(without(library(), "aclrtMalloc")); }),
              HasSubstr("no aclrtMalloc"));
  for (const auto& [fault, words] : {std::pair{"no-device", "no device"},
                                     {"init", "aclInit failed with status 500000"},
                                     {"stream", "aclrtCreateStream"},
                                     {"event", "aclrtCreateEvent"}}) {
    inject(fault);
    EXPECT_THAT(error_of(open), HasSubstr(words));
    EXPECT_EQ(voxscopeEmulatorLiveObjects(), 0);
  }
}

TEST_F(AscendBackend, LosesOnlyTheOperatorWhoseSymbolIsMissing) {
  const auto device = std::make_unique<ascend::Npu>(without(library(), "aclnnUpsampleTrilinear3d"));
  EXPECT_EQ(device->supports(stretch({1, 2}, 4)).error_or(""), "this CANN has no aclnnUpsampleTrilinear3d");
  EXPECT_TRUE(device->supports(Var{row({1, 2}), {}, 1, false, Tensor(f32, {})}));
}

TEST_F(AscendBackend, ReportsEachFaultAndRecoversWithoutALeak) {
  const auto device = open();
  for (const auto& [fault, status] : {std::pair{"memory", "207001"},
                                      {"upload", "500000"},
                                      {"descriptor", "561103"},
                                      {"plan", "561103"},
                                      {"workspace", "207001"},
                                      {"launch", "361001"},
                                      {"download", "500000"}}) {
    execute(*device, stretch({0, 0}, 4));
    device->release_idle();
    const int64_t idle = voxscopeEmulatorLiveObjects();
    const Upsample call = stretch({10, 20}, 4);
    inject(fault);
    EXPECT_THAT(error_of([&] { execute(*device, call); }), AllOf(HasSubstr(status), HasSubstr("emulator: ")))
        << fault;
    inject("");
    execute(*device, call);
    EXPECT_THAT(call.out.values(), ElementsAre(10, 12.5, 17.5, 20)) << fault;
    device->release_idle();
    EXPECT_EQ(voxscopeEmulatorLiveObjects(), idle) << fault;
  }
}

TEST_F(AscendBackend, StopsUsingADeviceWhoseCoreHasFaulted) {
  const auto device = open();
  inject("synchronize");
  EXPECT_THAT(error_of([&] { execute(*device, stretch({1, 2}, 4)); }), HasSubstr("507015"));
  inject("");
  EXPECT_THAT(error_of([&] { execute(*device, stretch({1, 2}, 4)); }), HasSubstr("not used since"));
}

TEST_F(AscendBackend, CatchesAWrongResultInEveryOperator) {
  inject("result");
  const auto device = open();
  for (const ascend::Trial& trial : ascend::self_test(*device))
    EXPECT_NE(trial.verdict, TrialResult::pass) << trial.operation;
  const auto check = [&](const Call& call) {
    return error_of([&] { ascend::FirstUseChecks().require(*device, call); });
  };
  const IsInSet select{row({1, 2}), {2}, false, Tensor(DType::uint8, {1, 1, 1, 1, 2})};
  EXPECT_THAT(check(stretch({1, 2}, 4)), HasSubstr("failed its check"));
  EXPECT_THAT(check(select), HasSubstr("select failed its check"));
  inject("");
  EXPECT_EQ(check(stretch({1, 2}, 4)), "no error");
  EXPECT_EQ(check(select), "no error");
}

}  // namespace
}  // namespace voxscope::testing
