#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/pipeline/evaluator.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/filters/filters.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

Image noise(Random& random, DType dtype, const Shape& shape) {
  Image image = image_of(random_tensor(random, dtype, shape));
  image.info.geometry = oblique_geometry();
  return image;
}

Value argument(const Image& image) {
  return ImageArgument{"second", array_source(image)};
}

std::string refusal(const std::string& filter, const Image& input, const Given& settings) {
  return error_of([&] { set_up(filter, input, settings); });
}

Values values_of(const std::string& filter, const Image& input, const Given& settings) {
  return filtered(filter, input, settings).voxels.values();
}

// A linear function of where each voxel lies.
Values slope_on(const ImageInfo& info) {
  Values values;
  const auto [width, height, depth] = info.size;
  for (Index i = 0; i < width * height * depth; ++i) {
    const Vec3 voxel = to_vec3({i % width, i / width % height, i / width / height});
    values.push_back(dot({0.3, -0.7, 0.5}, info.geometry.to_world(voxel)));
  }
  return values;
}

Image slope(const Index3& size) {
  const ImageInfo info{.size = size, .dtype = DType::float64, .geometry = oblique_geometry()};
  return {info, Tensor::of(info.dtype, info.shape(), slope_on(info))};
}

double mean_of(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

TEST(OperatorFilters, TheGeometrySaysWhereTheSamplesLie) {
  const std::vector<std::pair<std::string, Given>> exact{
      {"upsample", {{"size", Numbers{5, 7, 4}}}},
      {"upsample", {{"scale", Numbers{0.45, 1.05, 0.7}}}},
      {"upsample", {{"size", Numbers{25, 1, 4}}, {"align-corners", true}}},
      {"upsample", {{"size", Numbers{4, 3, 3}}, {"mode", "nearest"}}},
      {"upsample", {{"size", Numbers{4, 3, 2}}, {"mode", "nearest-exact"}}},
      {"pool", {{"size", Numbers{3, 3, 2}}}},
  };
  const Image input = slope({12, 9, 6});
  for (const auto& [filter, settings] : exact) {
    const Image result = filtered(filter, input, settings);
    EXPECT_TRUE(near(result.voxels.values(), slope_on(result.info), 1e-9)) << describe_size(result.info.size);
  }
  // Where the sizes do not divide, the samples scatter about the grid, but are not shifted from it.
  for (const auto& [filter, mode] : {std::pair{"upsample", "nearest"}, std::pair{"pool", "avg"}}) {
    const Image result = filtered(filter, input, {{"size", Numbers{7, 20, 4}}, {"mode", mode}});
    EXPECT_NEAR(mean_of(result.voxels.values()), mean_of(slope_on(result.info)), 1e-9) << filter;
  }
  const Image median = filtered("kth", input, {{"axis", "y"}, {"percentile", 50.0}});
  EXPECT_TRUE(near(median.voxels.values(), slope_on(median.info), 1e-9));
  EXPECT_TRUE(near(median.info.geometry.spacing(), {0.9, 9 * 1.25, 2.5}, 1e-9));
}

TEST(OperatorFilters, BackwardIsTheAdjointAndReturnsToTheInputsGrid) {
  Random random(1);
  const Image x = noise(random, DType::float64, {2, 1, 5, 6, 7});
  for (const char* mode : {"nearest", "nearest-exact", "linear", "aligned"}) {
    for (const Value& size : {Value{Numbers{9, 4, 11}}, Value{Numbers{1, 6, 2}}, Value{}}) {
      const bool align = mode == std::string("aligned");
      Given settings{{"mode", align ? "linear" : mode}, {"align-corners", align}, {"size", size}};
      if (size == Value{}) settings["scale"] = Numbers{1.7};
      const Image y = filtered("upsample", x, settings);
      const Image g{y.info, random_tensor(random, DType::float64, y.info.shape())};
      if (size != Value{}) settings["size"] = Numbers{7, 6, 5};
      const Image back = filtered("upsample-backward", g, settings);
      ASSERT_EQ(back.info.shape(), x.info.shape());
      EXPECT_LT(largest_shift(back.info.geometry, x.info.geometry, {7, 6, 5}), 1e-9) << mode;
      const auto inner = [](const Image& a, const Image& b) {
        const Values left = a.voxels.values();
        return std::inner_product(left.begin(), left.end(), b.voxels.values().begin(), 0.0);
      };
      EXPECT_NEAR(inner(y, g), inner(x, back), 1e-6) << mode;
    }
  }
}

TEST(OperatorFilters, SmallKnownAnswers) {
  const Image row = row_image({0, 1, 2, 3, 4});
  EXPECT_THAT(values_of("upsample", row, {{"size", Numbers{3}}, {"mode", "nearest"}}), ElementsAre(0, 1, 3));
  EXPECT_THAT(values_of("pool", row, {{"size", Numbers{3}}, {"mode", "max"}}), ElementsAre(1, 3, 4));
  EXPECT_THAT(values_of("variance", row_image({10000, 10001, 10002}), {{"axis", "x"}}), ElementsAre(1));
  EXPECT_THAT(values_of("variance", row_image({2e9, 2e9 + 1, 2e9 + 2}, DType::int32), {{"axis", "x"}}),
              ElementsAre(1));
  EXPECT_THAT(values_of("kth", row_image({4, 1, 3, 2}), {{"axis", "x"}, {"percentile", 50.0}}),
              ElementsAre(2));
  EXPECT_THAT(values_of("select", row, {{"values", Numbers{3, 0.5, 1}}}), ElementsAre(0, 1, 0, 1, 0));
  Numbers many(300);
  std::iota(many.begin(), many.end(), 2);
  EXPECT_THAT(values_of("select", row, {{"values", many}, {"invert", true}}), ElementsAre(1, 1, 0, 0, 0));
}

TEST(OperatorFilters, AProjectionTakesAnEndOfAStableSort) {
  for_each_instruction_set([] {
    Random random(26);
    for (const DType dtype : number_dtypes()) {
      const Index depth = 5;
      const Index plane = 37 * 67;
      Values values = random_tensor(random, dtype, {depth, plane}).values();
      for (double& value : values) {
        if (is_floating(dtype) && pick(random, 0, 1) == 0)
          value = pick_from(random, Values{NAN, 0.0, -0.0, INFINITY});
      }
      const Image image = image_of(Tensor::of(dtype, {1, 1, depth, 37, 67}, values));
      for (const Index k : {Index{1}, depth}) {
        Values expected;
        for (Index i = 0; i < plane; ++i) {
          Values line;
          for (Index z = 0; z < depth; ++z) line.push_back(values[z * plane + i]);
          std::ranges::stable_sort(
              line, [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); });
          expected.push_back(line[k - 1]);
        }
        EXPECT_TRUE(same_bits(filtered("kth", image, {{"axis", "z"}, {"k", static_cast<double>(k)}}).voxels,
                              Tensor::of(dtype, {1, 1, 1, 37, 67}, expected)))
            << name(dtype) << ' ' << k;
      }
    }
  });
}

TEST(OperatorFilters, LabelsAreBlendedOnlyOnRequest) {
  const Image labels = as_labels(row_image({1, 5, 1, 5}, DType::int64));
  for (const auto& [filter, blending] : {std::pair{"upsample", "linear"}, std::pair{"pool", "avg"}}) {
    const Image kept = filtered(filter, labels, {{"size", Numbers{2}}});
    EXPECT_TRUE(same_bits(kept.voxels, row_image({5, 5}, DType::int64).voxels));
    EXPECT_EQ(kept.info.kind, Kind::labels);
    const Outcome blended = set_up(filter, labels, {{"size", Numbers{2}}, {"mode", blending}});
    EXPECT_THAT(materialize(*blended.image).voxels.values(), ElementsAre(3, 3));
    EXPECT_EQ(blended.image->info().kind, Kind::image);
    EXPECT_THAT(blended.method, HasSubstr("blends the labels"));
  }
}

TEST(OperatorFilters, OtherQuantitiesLoseColourInversionAndIntent) {
  Image photo = image_of(Tensor::of(DType::uint8, {1, 3, 1, 1, 2}, {1, 2, 3, 4, 5, 6}));
  photo.info.colour = photo.info.inverted = true;
  photo.info.nifti.intent_code = 3;
  const Outcome ranked = set_up("kth", photo, {{"axis", "x"}, {"k", 1.0}});
  EXPECT_TRUE(ranked.image->info().colour);
  const std::vector<std::pair<SourcePtr, Kind>> results{
      {ranked.extras.at("indices"), Kind::labels},
      {set_up("select", photo, {{"values", Numbers{1}}}).image, Kind::labels},
      {set_up("variance", as_labels(photo), {{"axis", "x"}}).image, Kind::image},
      {set_up("divergence", photo, {}).image, Kind::image},
      {set_up("upsample-backward", as_labels(photo), {{"size", Numbers{1}}}).image, Kind::image}};
  for (const auto& [result, kind] : results) {
    EXPECT_EQ(result->info().kind, kind) << result->info().kind_reason;
    EXPECT_FALSE(result->info().colour);
    EXPECT_FALSE(result->info().inverted);
    EXPECT_EQ(result->info().nifti.intent_code, 0);
  }
}

TEST(OperatorFilters, WindowsRepeatTheEdges) {
  for_each_instruction_set([] {
    Random random(2);
    const Image input = noise(random, DType::int16, {1, 1, 3, 4, 9});
    const Values values = input.voxels.values();
    Values variances;
    Values ranked;
    Values positions;
    for (int i = 0; i < 108; ++i) {
      std::vector<std::pair<double, int>> window;
      double sum = 0;
      double squares = 0;
      for (int n = 0; n < 45; ++n) {
        const double value =
            values[std::clamp(i / 36 + n / 15 - 1, 0, 2) * 36 +
                   std::clamp(i / 9 % 4 + n / 5 % 3 - 1, 0, 3) * 9 + std::clamp(i % 9 + n % 5 - 2, 0, 8)];
        window.emplace_back(value, n);
        sum += value;
        squares += value * value;
      }
      std::ranges::sort(window);
      variances.push_back((squares - sum * sum / 45) / 44);
      ranked.push_back(window[9].first);
      positions.push_back(window[9].second);
    }
    const Numbers radius{2, 1, 1};
    EXPECT_TRUE(near(values_of("variance", input, {{"radius", radius}}), variances, 1e-3));
    const Outcome outcome = set_up("kth", input, {{"radius", radius}, {"k", 10.0}});
    EXPECT_EQ(materialize(*outcome.image).voxels.values(), ranked);
    EXPECT_EQ(materialize(*outcome.extras.at("indices")).voxels.values(), positions);
  });
}

TEST(OperatorFilters, FramesAreReducedVoxelByVoxel) {
  Image series = image_of(Tensor::of(DType::uint8, {3, 1, 1, 1, 2}, {1, 9, 3, 9, 2, 0}));
  series.info.frame_step = 2;
  const Image spread = filtered("variance", series, {{"axis", "frames"}, {"correction", 0.0}});
  EXPECT_TRUE(near(spread.voxels.values(), {2.0 / 3, 18}, 1e-6));
  EXPECT_EQ(spread.info.frame_step, 0);
  EXPECT_EQ(spread.info.geometry, series.info.geometry);
  const Outcome peak = set_up("kth", series, {{"axis", "frames"}, {"percentile", 100.0}});
  EXPECT_THAT(materialize(*peak.image).voxels.values(), ElementsAre(3, 9));
  EXPECT_THAT(materialize(*peak.extras.at("indices")).voxels.values(), ElementsAre(1, 1));
}

TEST(OperatorFilters, DivergenceNormalisesBothImages) {
  const Given from_q{{"q", argument(row_image({1, 3}, DType::uint8))}};
  const Outcome known = set_up("divergence", row_image({0.5, 0.5}), from_q);
  EXPECT_TRUE(
      near(materialize(*known.image).voxels.values(), {0.5 * std::log(2), 0.5 * std::log(2.0 / 3)}, 1e-7));
  EXPECT_THAT(known.method, HasSubstr("0.143841"));
  const Image sparse = row_image({0, 3, 0, 1});
  EXPECT_THAT(values_of("divergence", sparse, {{"q", argument(sparse)}}), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(values_of("divergence", sparse, {{"gradient", true}}), ElementsAre(0, -0.75, 0, -0.25));
  Given disjoint{{"q", argument(row_image({0, 1}))}};
  EXPECT_THAT(values_of("divergence", row_image({1, 0}), disjoint), ElementsAre(INFINITY, 0));
  EXPECT_THAT(texts_of(set_up("divergence", row_image({1, 0}), disjoint).notices),
              ElementsAre(HasSubstr("epsilon")));
  disjoint["epsilon"] = 1.0;
  EXPECT_TRUE(
      near(values_of("divergence", row_image({1, 0}), disjoint), {std::log(4) / 3, -std::log(2) / 3}, 1e-7));
}

TEST(OperatorFilters, PatternsHaveTheirShapes) {
  const auto drawn = [](const char* type, const Numbers& size, Given settings = {}) {
    settings.insert({{"type", type}, {"size", size}});
    return values_of("pattern", row_image({0}), settings);
  };
  EXPECT_THAT(drawn("ramp", {2, 3}, {{"axis", "y"}, {"start", 4.0}, {"end", 2.0}}),
              ElementsAre(4, 4, 3, 3, 2, 2));
  EXPECT_THAT(drawn("impulse", {3, 1}, {{"end", 200.0}, {"dtype", "uint8"}}), ElementsAre(0, 200, 0));
  EXPECT_THAT(drawn("stripes", {5, 1}, {{"width", 2.0}}), ElementsAre(0, 0, 1, 1, 0));
  EXPECT_THAT(drawn("checkerboard", {2}, {{"width", 1.0}}), ElementsAre(0, 1, 1, 0, 1, 0, 0, 1));
  EXPECT_TRUE(near(drawn("zone-plate", {3, 1}), {0.75, 1, 0.75}, 1e-7));
  EXPECT_GT(std::ranges::max(drawn("phantom", {16, 16})), 500);
}

TEST(OperatorFilters, AnyTilingGivesTheSameBits) {
  Random random(3);
  const std::vector<std::pair<std::string, Given>> cases{
      {"upsample", {{"size", Numbers{53, 5, 9}}}},
      {"upsample", {{"scale", Numbers{1.3}}, {"mode", "nearest"}}},
      {"upsample-backward", {{"size", Numbers{17, 11, 3}}}},
      {"upsample-backward", {{"size", Numbers{90, 3, 14}}, {"mode", "nearest"}}},
      {"pool", {{"size", Numbers{11, 9, 2}}}},
      {"pool", {{"size", Numbers{11, 9, 2}}, {"mode", "max"}}},
      {"variance", {{"axis", "x"}}},
      {"variance", {{"axis", "y"}}},
      {"variance", {{"radius", Numbers{2}}}},
      {"kth", {{"axis", "z"}, {"k", 2.0}}},
      {"kth", {{"radius", Numbers{1}}, {"percentile", 50.0}}},
      {"kth", {{"radius", Numbers{3, 2, 1}}, {"percentile", 30.0}}},
      {"select", {{"values", Numbers{3, 4, 5}}}},
      {"divergence", {{"epsilon", 100.0}}},
      {"pattern", {{"type", "zone-plate"}, {"size", Numbers{9}}}},
      {"pattern", {{"type", "ramp"}, {"size", Numbers{9}}}},
  };
  for_each_instruction_set([&] {
    for (const auto& [filter, settings] : cases) {
      for (const DType dtype : {DType::float64, pick_from(random, number_dtypes())}) {
        Image input = noise(random, dtype, {2, 2, 5, 34, 37});
        input.voxels = scattered(random, input.voxels);
        EXPECT_TRUE(same_in_any_tiling(random, *set_up(filter, input, settings).image))
            << filter << name(dtype);
      }
    }
  });
}

TEST(OperatorFilters, EverySuggestionWorksOnAnyImageAndStops) {
  Random random(4);
  std::stop_source stopped;
  stopped.request_stop();
  for (const Shape& shape : {Shape{1, 3, 1, 6, 7}, Shape{1, 1, 5, 6, 7}, Shape{3, 1, 5, 6, 7}}) {
    const Image input = noise(random, shape[0] > 1 ? DType::boolean : DType::uint16, shape);
    for (const std::string id :
         {"upsample", "upsample-backward", "pool", "variance", "kth", "select", "divergence"}) {
      const FilterSpec& filter = filter_named(id);
      for (const Parameter& chosen : filter.parameters) {
        Settings settings = suggested_settings(filter, input.info);
        for (const Parameter& other : filter.parameters) {
          if (other.group.empty() || other.group != chosen.group) continue;
          settings.values[other.name] = &other == &chosen ? other.suggestion(input.info) : Value{};
        }
        const SourcePtr result = set_up(id, input, settings.values).image;
        EXPECT_EQ(error_of([&] { materialize(*result); }), "no error") << id << ' ' << chosen.name;
        EXPECT_EQ(error_of([&] { materialize(*result, {.stop = stopped.get_token()}); }), "cancelled") << id;
      }
    }
  }
}

TEST(OperatorFilters, BadSettingsAreRefusedBeforeAnyWork) {
  Random random(5);
  const Image scan = noise(random, DType::uint8, {1, 1, 3, 4, 5});
  Image moved = scan;
  moved.info.geometry.origin[0] += 0.5;
  const std::vector<std::pair<std::string, std::string>> refusals{
      {refusal("upsample", scan, {{"scale", Numbers{1e12}}}), "too large"},
      {refusal("upsample", scan, {{"scale", Numbers{0.3}}}), "none of the 3 voxels along z"},
      {refusal("upsample", as_labels(scan), {{"size", Numbers{2}}, {"align-corners", true}}), "label map"},
      {refusal("upsample-backward", scan, {{"scale", Numbers{2}}}), "turns no size into 5"},
      {refusal("upsample-backward", scan, {{"size", Numbers{1e6}}}), "too large"},
      {refusal("pool", scan, {{"size", Numbers{1e6}}}), "too large"},
      {refusal("pattern", scan, {{"size", Numbers{1e6}}}), "too large"},
      {refusal("variance", scan, {{"axis", "frames"}}), "number of values along frames is 1"},
      {refusal("variance", scan, {{"radius", Numbers{33}}}), "from 0 to 32"},
      {refusal("kth", scan, {{"axis", "z"}, {"k", 4.0}}), "k is 4; use a whole number from 1 to 3"},
      {refusal("select", row_image({1}, DType::int64), {{"values", Numbers{0x1p53}}}), "values is"},
      {refusal("divergence", scan, {{"q", argument(moved)}}), "0.5 mm"},
      {refusal("divergence", scan, {{"q", argument(row_image({1}))}}), "Q has 1 x 1 voxels"},
      {refusal("divergence", row_image({-2, 5}), {}), "P goes down to -2"},
      {refusal("divergence", row_image({0, 0}), {}), "P sums to 0"},
      {refusal("divergence", row_image({1, NAN}), {}), "NaN"},
      {refusal("stats", row_image({1, 2}), {{"labels", argument(row_image({1, 2.5}))}}), "holds 2.5"},
      {refusal("stats", row_image({1, 2}), {{"labels", argument(row_image({1, INFINITY}))}}), "holds inf"},
  };
  for (const auto& [message, cause] : refusals) EXPECT_THAT(message, HasSubstr(cause));
}

}  // namespace
}  // namespace voxscope::testing
