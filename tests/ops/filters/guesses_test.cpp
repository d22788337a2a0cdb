#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

// A cube of 40 voxels a side. `value` takes the distance from a voxel in the middle.
Image round_image(const std::function<double(double radius)>& value) {
  Values values;
  for (Index i = 0; i < 40 * 40 * 40; ++i)
    values.push_back(value(std::hypot(i % 40 - 20, i / 40 % 40 - 20, i / 1600 - 20)));
  return image_of(Tensor::of(DType::float32, {1, 1, 40, 40, 40}, values));
}

Index3 foreground_size(const Image& image) {
  return set_up("crop", image, {{"foreground", true}}).image->info().size;
}

Values values_of(const std::string& filter, const Image& input, const Given& settings) {
  return filtered(filter, input, settings).voxels.values();
}

TEST(Foreground, ADimBodyIsKeptAroundAHotSpot) {
  Random random(1);
  std::exponential_distribution<double> noise;
  for (const double level : {0.0, 0.004}) {
    for (const double hot : {1.0, 30.0, 300.0}) {
      const auto pet = [&](double r) { return (r < 3 ? hot : (r < 12.5 ? 1 : 0)) + level * noise(random); };
      EXPECT_THAT(foreground_size(round_image(pet)), ElementsAre(25, 25, 25)) << hot << " on " << level;
    }
  }
}

TEST(Foreground, NoiseIsLeftOutEvenIfTheCornersAreBlank) {
  Random random(2);
  const auto head = [&](double r) { return r > 21 ? 0 : (r < 12.5 ? 300 : 0) + uniform(random, 0, 15); };
  EXPECT_THAT(foreground_size(round_image(head)), ElementsAre(25, 25, 25));
}

TEST(Foreground, ASubjectThatFillsTheImageIsKeptWhole) {
  Random random(3);
  const auto tissue = [&](double r) { return uniform(random, 80, 100) * (r < 5 ? 3 : 1); };
  EXPECT_THAT(foreground_size(round_image(tissue)), ElementsAre(40, 40, 40));
}

TEST(Foreground, TheRipplesOfASplineAreBackground) {
  const Image brain = round_image([](double r) { return r < 7.5 ? 500 : 0; });
  ImageInfo shifted = brain.info;
  shifted.geometry.origin = {0.4, 0.4, 0.4};
  const Image rippled = filtered(
      "resample", brain, {{"like", ImageArgument{"grid", grid_source(shifted)}}, {"method", "bspline"}});
  EXPECT_THAT(foreground_size(rippled), ::testing::Each(AllOf(::testing::Ge(15), ::testing::Le(20))));
}

TEST(Argmax, WhatWasFilledIsClassZeroWhateverEachChannelGot) {
  Image scores = image_of(Tensor::of(DType::float32, {1, 3, 1, 1, 2}, {0, 0, 5, 1, -2, 7}));
  scores.info.meaning.background = {-3, 0.1, -2};
  EXPECT_THAT(values_of("argmax", filtered("pad", scores, {{"size", Numbers{4}}}), {}),
              ElementsAre(0, 1, 2, 0));
}

// 10, 20 and so on to 50, between voxels of `padding`.
Image padded_row(double padding, DType dtype = DType::int16) {
  Image row = row_image({padding, 10, 20, 30, padding, 40, 50, padding}, dtype);
  row.info.meaning.padding = Padding{padding};
  row.info.meaning.background = {10};
  return row;
}

TEST(Padding, IsNoDataWhereverItLiesAmongTheValues) {
  for (const double padding : {-2000, 15, 3000}) {
    for (const DType dtype : {DType::int16, DType::float32, DType::int64}) {
      const Image row = padded_row(padding, dtype);
      const Table table = *set_up("stats", row, {{"percentiles", Numbers{0, 25, 50}}}).table;
      EXPECT_THAT(table.rows[0], ElementsAre(Cell{Index{5}}, Cell{Index{3}}, Cell{8.0}, Cell{30.0},
                                             Cell{250.0}, Cell{std::sqrt(250)}, Cell{10.0}, Cell{10.0},
                                             Cell{20.0}, Cell{30.0}, Cell{50.0}));
      const Values unit = values_of("rescale", row, {});
      EXPECT_THAT((Values{unit[1], unit[3], unit[6]}), ElementsAre(0, 0.5, 1));
      // Clipping leaves 20, 20, 30, 40 and 40.
      const Values scores = values_of("normalize", row, {{"low", 25.0}, {"high", 75.0}});
      EXPECT_TRUE(
          near(Values{scores[1], scores[3], scores[6]}, {-10 / std::sqrt(80), 0, 10 / std::sqrt(80)}, 1e-6));
      EXPECT_THAT(values_of("threshold", row, {{"above", -5000.0}}), ElementsAre(0, 1, 1, 1, 0, 1, 1, 0));
    }
  }
}

TEST(Padding, BecomesBackgroundWhereItWouldBeClippedIntoTheData) {
  EXPECT_THAT(values_of("rescale", padded_row(3000), {}), ElementsAre(0, 0, 0.25, 0.5, 0, 0.75, 1, 0));
}

TEST(Padding, IsLeftOutOfEachOfManySmallLabels) {
  Values values;
  Values labels;
  for (int i = 0; i < 4 * 1100; ++i) {
    values.push_back(i % 4 == 0 ? -2000 : i % 4);
    labels.push_back(std::floor(i / 4.0));
  }
  Image row = row_image(values, DType::int16);
  row.info.meaning.padding = Padding{-2000};
  const Table table =
      *set_up("stats", row, {{"labels", ImageArgument{"labels", array_source(row_image(labels))}}}).table;
  EXPECT_EQ(table.rows[7][std::ranges::find(table.columns, "p50") - table.columns.begin()], Cell{2.0});
}

TEST(Select, TheInverseLeavesOutWhatHasNoData) {
  const Given others{{"values", Numbers{0}}, {"invert", true}};
  for (const DType dtype : {DType::float16, DType::float32, DType::float64})
    EXPECT_THAT(values_of("select", row_image({NAN, 0, 3, INFINITY}, dtype), others),
                ElementsAre(0, 0, 1, 1));
  Image row = row_image({-2000, -1990, 0, 3}, DType::int16);
  row.info.meaning.padding = Padding{-2000, -2000, -1990};
  EXPECT_THAT(values_of("select", row, others), ElementsAre(0, 0, 0, 1));
}

TEST(Infinity, SpoilsUnderASplineWhatItDoesUnderLinear) {
  Random random(4);
  const Image map = round_image([](double r) { return r == 0 ? -INFINITY : 7; });
  ImageInfo turned{.size = {30, 30, 30}, .geometry = oblique_geometry()};
  for (Vec3& axis : turned.geometry.axes) axis = 0.6 * normalized(axis);
  turned.geometry.origin = turned.geometry.origin + centre_of(map.info) - centre_of(turned);
  for (Given grid :
       {Given{{"scale", Numbers{1.5}}}, Given{{"like", ImageArgument{"grid", grid_source(turned)}}}}) {
    Values expected = values_of("resample", map, grid);
    std::ranges::replace_if(expected, [](double value) { return !std::isfinite(value); }, -INFINITY);
    ASSERT_TRUE(std::ranges::contains(expected, -INFINITY));
    grid["method"] = "bspline";
    const SourcePtr spline = set_up("resample", map, grid).image;
    EXPECT_TRUE(near(materialize(*spline).voxels.values(), expected, 1e-4));
    EXPECT_TRUE(same_in_any_tiling(random, *spline));
  }
}

TEST(Sizes, AListThatNamesAnAxisOfOneIsObeyed) {
  const Image row = row_image({1, 2});
  for (const char* filter : {"resample", "upsample", "pool", "pad"}) {
    const auto size_for = [&](const Numbers& size) {
      return filtered(filter, row, {{"size", size}}).info.size;
    };
    EXPECT_THAT(size_for({4}), ElementsAre(4, 1, 1)) << filter;
    EXPECT_THAT(size_for({4, 3}), ElementsAre(4, 3, 1)) << filter;
    EXPECT_THAT(size_for({4, 1, 5}), ElementsAre(4, 1, 5)) << filter;
  }
  const Image thick = filtered("resample", row, {{"size", Numbers{2, 1, 2}}});
  EXPECT_THAT(thick.voxels.values(), ElementsAre(1, 2, 1, 2));
  EXPECT_EQ(extent_of(thick.info), extent_of(row.info));
  EXPECT_THAT(error_of([&] { set_up("crop", row, {{"size", Numbers{2, 1, 2}}}); }), HasSubstr("2 along z"));
}

TEST(Sizes, ASpacingThatIsWiderThanTheWholeImageIsASlip) {
  const Image picture = image_of(Tensor::of(DType::float32, {1, 1, 1, 2, 4}, Values(8, 1)));
  const auto error_at = [&](const Numbers& spacing) {
    return error_of([&] { set_up("resample", picture, {{"spacing", spacing}}); });
  };
  EXPECT_THAT(error_at({5}), AllOf(HasSubstr("wider than the whole image"), HasSubstr("1 x 1 mm")));
  EXPECT_EQ(error_at({4}), "no error");
  EXPECT_EQ(error_at({keep_axis, 100}), "no error");
}

}  // namespace
}  // namespace voxscope::testing
