// The CPU's filters, which are tested against independent references, are the reference here.

#include "core/pipeline/evaluator.h"
#include "emulated.h"
#include "ops/ascend/limits.h"
#include "ops/filters/filters.h"
#include "ops/sources/piecewise.h"
#include "ops/sources/sources.h"

namespace voxscope::testing {
namespace {

class Recorder : public Backend {
 public:
  const char* name() const override { return device->name(); }
  std::expected<void, std::string> supports(const Call& call) const override {
    return device->supports(call);
  }
  void run(const Call& call, const Context& context) const override {
    latest = ascend::operation_of(call).name;
    device->run(call, context);
  }

  std::shared_ptr<const Backend> device = Emulated::open();
  mutable std::string latest;
};

class Offloading : public Emulated {
 public:
  Image scan(DType dtype = DType::int16) { return image_of(random_tensor(random, dtype, {2, 1, 6, 9, 11})); }

  /// The operator that ran, or else why none did. Either way, the voxels must be the CPU's.
  static std::string route(const std::string& filter, const Image& input, const Given& settings,
                           double tolerance = 0) {
    const Outcome expected = set_up(filter, input, settings);
    const auto recorder = std::make_shared<Recorder>();
    const Outcome actual = placed(expected, {recorder}, {});
    const Tensor voxels = materialize(*actual.image).voxels;
    const Tensor wanted = materialize(*expected.image).voxels;
    EXPECT_TRUE(tolerance == 0 ? same_bits(voxels, wanted)
                               : near(voxels.values(), wanted.values(), tolerance))
        << filter;
    EXPECT_EQ(actual.image->info().geometry, expected.image->info().geometry);
    for (const auto& [name, extra] : expected.extras)
      EXPECT_TRUE(same_bits(materialize(*actual.extras.at(name)).voxels, materialize(*extra).voxels));
    EXPECT_EQ(actual.device, actual.device_reason.empty() ? "emulator" : "cpu");
    return actual.device_reason.empty() ? recorder->latest : actual.device_reason;
  }
};

TEST_F(Offloading, RunsEachOperatorFilterOnTheDevice) {
  EXPECT_EQ(route("upsample", scan(), {{"scale", Numbers{1.7, 2, 0.8}}}), "UpsampleTrilinear3d");
  EXPECT_EQ(route("upsample", scan(), {{"scale", Numbers{2}}, {"mode", "nearest"}}), "UpsampleNearest3d");
  EXPECT_EQ(route("upsample-backward", scan(), {{"size", Numbers{4, 5, 3}}}), "UpsampleTrilinear3dBackward");
  EXPECT_EQ(route("pool", scan(), {{"size", Numbers{4, 5, 3}}}), "AdaptiveAvgPool3d");
  EXPECT_EQ(route("pool", as_labels(scan()), {{"size", Numbers{4, 5, 3}}}), "AdaptiveMaxPool3d");
  EXPECT_EQ(route("select", scan(DType::uint16), {{"values", Numbers{3, 50}}, {"invert", true}}),
            "IsInTensorScalar");
  for (Given over : {Given{{"axis", "y"}}, Given{{"axis", "frames"}}, Given{{"radius", Numbers{1, 2, 1}}}}) {
    EXPECT_EQ(route("variance", scan(), over, 1e-2), "VarCorrection");
    over["percentile"] = 50.0;
    for (const DType dtype : {DType::uint16, DType::int64, DType::float32})
      EXPECT_EQ(route("kth", scan(dtype), over), "Kthvalue");
  }
}

TEST_F(Offloading, ResamplesWithTheStockOperatorOnlyOnItsGrid) {
  EXPECT_EQ(route("resample", scan(), {{"size", Numbers{20, 13, 7}}}, 1e-3), "UpsampleTrilinear3d");
  EXPECT_EQ(route("resample", as_labels(scan()), {{"scale", Numbers{2}}}), "UpsampleNearestExact3d");
  EXPECT_EQ(route("resample", scan(), {{"spacing", Numbers{0.7}}}, 1e-3), "GridSampler3D");
  EXPECT_EQ(route("resample", scan(), {{"spacing", Numbers{2}}, {"antialias", false}}, 1e-3),
            "GridSampler3D");
  // Every other sample is a tie.
  EXPECT_EQ(route("resample", as_labels(scan()), {{"spacing", Numbers{0.5}}, {"anchor", "first-voxel"}}),
            "GridSampler3D");
}

TEST_F(Offloading, ResamplesOntoMirroredAndObliqueGrids) {
  const Geometry mirrored{.axes = {{{0, -0.5, 0}, {0.9, 0, 0}, {0, 0, 1}}}, .origin = {{-2, 7, 1}}};
  const Geometry oblique{.axes = {{{0.8, 0.3, 0.1}, {-0.3, 0.8, 0}, {0, -0.1, 0.7}}}, .origin = {{2, -1, 0}}};
  for (const Geometry& geometry : {mirrored, oblique}) {
    Image reference = scan();
    reference.info.geometry = geometry;
    const Given like{{"like", ImageArgument{.path = "reference", .source = array_source(reference)}},
                     {"fill", -500.0}};
    EXPECT_EQ(route("resample", scan(), like, 1e-3), "GridSampler3D");
    EXPECT_EQ(route("resample", as_labels(scan()), like), "GridSampler3D");
  }
}

TEST_F(Offloading, LeavesToTheCpuWhatTheDeviceWouldChange) {
  const Image wide_labels = as_labels(row_image({16777217, 3, 2147483647}, DType::int32));
  EXPECT_THAT(route("resample", wide_labels, {{"scale", Numbers{2}}}), HasSubstr("int32"));
  EXPECT_THAT(route("pool", wide_labels, {{"size", Numbers{2}}}), HasSubstr("int32"));
  EXPECT_THAT(route("resample", scan(), {{"spacing", Numbers{2}}}), HasSubstr("anti-alias"));
  EXPECT_THAT(route("resample", scan(), {{"scale", Numbers{2}}, {"method", "cubic"}}), HasSubstr("cubic"));
  EXPECT_THAT(route("resample", as_labels(scan()), {{"scale", Numbers{2}}, {"method", "vote"}}),
              HasSubstr("votes"));
  EXPECT_THAT(route("resample", row_image({1, NAN, 3}), {{"scale", Numbers{2}}}), HasSubstr("NaN"));
  EXPECT_THAT(route("variance", scan(DType::float64), {{"axis", "x"}}), HasSubstr("not float64"));
  EXPECT_THAT(route("convert", scan(), {}), HasSubstr("only on the CPU"));
}

TEST_F(Offloading, KeepsTheWorkAfterAFaultUnlessToldNotToFallBack) {
  const Given doubled{{"scale", Numbers{2}}};
  inject("launch");
  EXPECT_THAT(route("upsample", scan(), doubled), HasSubstr("361001"));
  EXPECT_THAT(error_of([&] { placed(set_up("upsample", scan(), doubled), {open(), false}, {}); }),
              HasSubstr("361001"));
}

TEST_F(Offloading, TakesAFilterThatKnowsNothingOfDevices) {
  const SourcePtr input = array_source(row_image({3, 0, 7, 3}, DType::uint8));
  const auto mark = [](const Region&, const Tensor& block, const Tensor& voxels, const Context& context) {
    dispatch(IsInSet{block, {3}, false, voxels}, context);
  };
  const Outcome outcome = placed({piecewise_source(input, input->info(), {}, mark)}, {open(), false}, {});
  EXPECT_EQ(outcome.device, "emulator");
  EXPECT_THAT(materialize(*outcome.image).voxels.values(), ElementsAre(1, 0, 0, 1));
}

TEST_F(Offloading, LeavesTheCallsOfEarlierStepsWhereTheyWere) {
  const Step cubic{&filter_named("resample"), {Given{{"scale", Numbers{2}}, {"method", "cubic"}}}};
  Pipeline steps{cubic, {&filter_named("pool"), {Given{{"size", Numbers{3}}}}}, {&filter_named("stats")}};
  for (Step& step : steps) step.device = Device::emulator;
  const std::vector<Outcome> outcomes = Evaluator(0, on_device).run(steps, array_source(scan()));
  EXPECT_THAT(outcomes[0].device_reason, HasSubstr("cubic"));
  EXPECT_EQ(outcomes[1].device, "emulator");
  EXPECT_THAT(outcomes[2].device_reason, HasSubstr("only on the CPU"));
}

TEST_F(Offloading, CountsWhatWasClipped) {
  const Given narrowed{{"size", Numbers{4}}, {"dtype", "uint8"}};
  const Outcome outcome = placed(set_up("resample", row_image({-9.5, 282}), narrowed), {open(), false}, {});
  Counters counters;
  materialize(*outcome.image, {.counters = &counters});
  EXPECT_EQ(counters.clipped, 2);
}

TEST_F(Offloading, FollowsEachStepsDeviceThroughTheCache) {
  Evaluator evaluator(0, on_device);
  const SourcePtr input = array_source(scan());
  const auto on = [&](Device device) {
    return evaluator.apply(
        {.filter = &filter_named("pool"), .settings = {Given{{"size", Numbers{3}}}}, .device = device},
        input);
  };
  const Outcome emulated = on(Device::emulator);
  EXPECT_EQ(emulated.device, "emulator");
  EXPECT_EQ(on(Device::cpu).device, "cpu");
  EXPECT_NE(on(Device::automatic).device, "emulator");
  EXPECT_EQ(on(Device::emulator).image, emulated.image);
  EXPECT_TRUE(same_in_any_tiling(random, *emulated.image));
  Counters counters;
  materialize(*emulated.image, {.counters = &counters});
  EXPECT_STREQ(counters.device, "emulator");
}

}  // namespace
}  // namespace voxscope::testing
