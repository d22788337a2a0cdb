#include "ops/sources/piecewise.h"
#include "ops/sources/sources.h"
#include "steps.h"

namespace voxscope::testing {
namespace {

class Offloading : public EmulatedSteps {
 public:
  /// The last of the contract's operators that ran, "tables" if none did, or else why the CPU ran. Either
  /// way, the voxels must be the CPU's.
  static std::string route(const std::string& filter, const Image& input, const Given& settings,
                           double tolerance = 0) {
    std::string latest = "tables";
    const auto npu = std::make_shared<ascend::Npu>(watching([&](const std::string& symbol) {
      const std::set<std::string> helpers{"Cast",     "IndexSelect", "Add",      "Mul",
                                          "GeTensor", "SWhere",      "ReduceSum"};
      if (symbol.starts_with("aclnn") && !symbol.ends_with("Size") && !helpers.contains(symbol.substr(5)))
        latest = symbol.substr(5);
    }));
    const Outcome expected = set_up(filter, input, settings);
    const Outcome actual = run_on({npu}, {step(filter, settings)}, input)[0];
    EXPECT_TRUE(agree(actual, expected, tolerance)) << filter;
    EXPECT_EQ(actual.image->info().geometry, expected.image->info().geometry);
    for (const auto& [name, extra] : expected.extras)
      EXPECT_TRUE(same_bits(materialize(*actual.extras.at(name)).voxels, materialize(*extra).voxels));
    EXPECT_EQ(actual.device, actual.device_reason.empty() ? "emulator" : "cpu");
    return actual.device_reason.empty() ? latest : actual.device_reason;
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
  EXPECT_EQ(route("resample", scan(), {{"spacing", Numbers{0.7}}}, 1e-3), "tables");
  EXPECT_EQ(route("resample", scan(), {{"spacing", Numbers{2}}, {"antialias", false}}, 1e-3), "tables");
  // Every other sample is a tie.
  EXPECT_EQ(route("resample", as_labels(scan()), {{"spacing", Numbers{0.5}}, {"anchor", "first-voxel"}}),
            "tables");
}

TEST_F(Offloading, ResamplesOntoMirroredAndObliqueGrids) {
  for (const auto& [geometry, way] : {std::pair{mirrored, "tables"}, {oblique, "GridSampler3D"}}) {
    EXPECT_EQ(route("resample", scan(), like(scan(), geometry), 1e-3), way);
    EXPECT_EQ(route("resample", as_labels(scan()), like(scan(), geometry)), way);
  }
}

// Steps in eighths of a voxel make many ties.
TEST_F(Offloading, PicksTheCpusLabelsOnAnyObliqueGrid) {
  for (int trial = 0; trial < 20; ++trial) {
    const auto number = [&](double most) {
      const double value = uniform(random, -most, most);
      return trial % 2 == 0 ? value : std::round(8 * value) / 8;
    };
    Geometry geometry;
    for (Vec3& axis : geometry.axes) axis = 0.75 * axis + Vec3{number(0.2), number(0.2), number(0.2)};
    geometry.origin = {number(2), number(2), number(2)};
    EXPECT_EQ(route("resample", as_labels(scan()), like(scan(), geometry)), "GridSampler3D");
  }
}

TEST_F(Offloading, ResamplesThroughADisplacementField) {
  Image field = scan(DType::float32, {1, 3, 6, 9, 11});
  for (float& value : std::span(field.voxels.data<float>(), field.voxels.count())) value /= 60;
  const auto registration =
      std::make_shared<Registration>(Registration{.links = {{.field = array_source(field)}}});
  const Given warp{{"transform", Transforms{{.path = "field", .registration = registration}}},
                   {"antialias", false}};
  EXPECT_EQ(route("resample", scan(), warp, 1e-3), "GridSampler3D");
  EXPECT_EQ(route("resample", as_labels(scan()), warp), "GridSampler3D");
}

TEST_F(Offloading, ResamplesFloatsThatMightHaveHadNan) {
  const Image unexamined = image_of(scan(DType::float32).voxels);
  EXPECT_EQ(route("resample", unexamined, {{"spacing", Numbers{0.7}}}, 1e-3), "tables");
  EXPECT_EQ(route("resample", unexamined, like(scan(), oblique), 1e-3), "GridSampler3D");
  EXPECT_EQ(route("kth", unexamined, {{"radius", Numbers{1}}, {"percentile", 50.0}}), "Kthvalue");
}

TEST_F(Offloading, KeepsAFlatImageFlatByTables) {
  const Outcome outcome = run_on({open(), false}, {step("resample", {{"spacing", Numbers{0.7}}})},
                                 row_image(Values(40, -1023), DType::int16))[0];
  EXPECT_THAT(voxels_of(outcome).values(), ::testing::Each(-1023));
}

// The A2 would rank and compare them on its AI CPU.
TEST_F(Offloading, GivesNarrowIntegersToKthvalueAndIsInAsFloat32) {
  use_chip("Other");
  EXPECT_EQ(route("kth", scan(), {{"axis", "y"}, {"k", 2.0}}), "Kthvalue")
      << "an unknown chip takes only floats";
  EXPECT_EQ(route("select", row_image({3, 4}, DType::int16), {{"values", Numbers{3.00000001, 4, 1e9}}}),
            "IsInTensorScalar");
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
  EXPECT_THAT(error_of([&] { run_on({open(), false}, {step("upsample", doubled)}, scan()); }),
              HasSubstr("361001"));
}

TEST_F(Offloading, TakesAFilterThatKnowsNothingOfDevices) {
  const SourcePtr input = array_source(row_image({3, 0, 7, 3}, DType::uint8));
  const auto mark = [](const Region&, const Tensor& block, const Tensor& voxels, const Context& context) {
    dispatch(IsInSet{block, {3}, false, voxels}, context);
  };
  const auto filter = [&](const SourcePtr& given) {
    return Outcome{piecewise_source(given, given->info(), {}, mark)};
  };
  const Outcome outcome = placed({filter(input), Device::emulator, input, filter}, {open(), false}, {});
  EXPECT_EQ(outcome.device, "emulator");
  EXPECT_THAT(materialize(*outcome.image).voxels.values(), ElementsAre(1, 0, 0, 1));
}

TEST_F(Offloading, LeavesTheCallsOfEarlierStepsWhereTheyWere) {
  const Step cubic{&filter_named("resample"), {Given{{"scale", Numbers{2}}, {"method", "cubic"}}}};
  Pipeline steps{cubic, {&filter_named("pool"), {Given{{"size", Numbers{3}}}}}, {&filter_named("stats")}};
  for (Step& each : steps) each.device = Device::emulator;
  const std::vector<Outcome> outcomes = Evaluator(0, on_device).run(steps, array_source(scan()));
  EXPECT_THAT(outcomes[0].device_reason, HasSubstr("cubic"));
  EXPECT_EQ(outcomes[1].device, "emulator");
  EXPECT_THAT(outcomes[2].device_reason, HasSubstr("only on the CPU"));
}

TEST_F(Offloading, CountsWhatWasClipped) {
  const Given narrowed{{"size", Numbers{4}}, {"dtype", "uint8"}};
  const Outcome outcome = run_on({open(), false}, {step("resample", narrowed)}, row_image({-9.5, 282}))[0];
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
