#include <cmath>

#include "core/data/axis_order.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

Value argument(const Image& image) {
  return ImageArgument{"other", array_source(image)};
}

Values values_of(const std::string& filter, const Image& input, const Given& settings) {
  return filtered(filter, input, settings).voxels.values();
}

Image flipped(Image image) {
  image.info.oriented = true;
  return materialize(*reordered(array_source(image), {.mirrored = {true, false, false}}));
}

TEST(Reorient, EveryCodeIsReachedAndNoVoxelMoves) {
  Random random(1);
  Image image = image_of(random_tensor(random, DType::int16, {2, 1, 3, 4, 5}));
  image.info.geometry = oblique_geometry();
  EXPECT_THAT(error_of([&] { set_up("reorient", image, {}); }), HasSubstr("how the patient lay"));
  image.info.oriented = true;
  for (const char* code : {"RAS", "LPS", "PIL", "SRA"}) {
    const Image turned = filtered("reorient", image, {{"to", code}});
    EXPECT_EQ(turned.info.geometry.orientation_code(), code);
    const Given back{{"like", argument(image)}, {"dtype", "same"}};
    EXPECT_TRUE(same_bits(filtered("resample", turned, back).voxels, image.voxels));
  }
  EXPECT_THAT(error_of([&] { set_up("reorient", image, {{"to", "RLS"}}); }), HasSubstr("one letter each"));
}

TEST(Pad, ItIsEvenInPlaceAndTheSameInAnyOrder) {
  Image row = row_image({1, 2, 3}, DType::int16);
  row.info.meaning.background = {-1000};
  const Image padded = filtered("pad", row, {{"multiple", Numbers{6}}});
  EXPECT_THAT(padded.voxels.values(), ElementsAre(-1000, 1, 2, 3, -1000, -1000));
  EXPECT_EQ(padded.info.geometry.origin[0], -1);
  EXPECT_THAT(values_of("pad", row, {{"size", Numbers{2}}}), ElementsAre(1, 2, 3));
  row.info.oriented = true;
  const Given four{{"size", Numbers{4}}, {"fill", 9.0}};
  EXPECT_THAT(values_of("pad", row, four), ElementsAre(9, 1, 2, 3));
  EXPECT_THAT(values_of("pad", flipped(row), four), ElementsAre(3, 2, 1, 9));
}

TEST(Threshold, TheLevelsAndMissingDataAreOutside) {
  const Image row = row_image({0.1, 0.2, NAN, 5, INFINITY});
  EXPECT_THAT(values_of("threshold", row, {{"above", 0.1}}), ElementsAre(0, 1, 0, 1, 1));
  EXPECT_THAT(values_of("threshold", row, {{"above", 0.0}, {"below", 5.0}}), ElementsAre(1, 1, 0, 0, 0));
  EXPECT_THAT(error_of([&] { set_up("threshold", row, {}); }), HasSubstr("above or below"));
}

TEST(Mask, ItIsMatchedByPositionAndLeavesTheBackground) {
  Image row = row_image({1, 2, 3, 4});
  row.info.oriented = true;
  row.info.meaning.background = {-1000};
  EXPECT_THAT(values_of("mask", row, {{"with", argument(flipped(row_image({0, 7, 0.5})))}}),
              ElementsAre(-1000, 2, 3, -1000));
}

TEST(Rescale, AWindowBecomesBytes) {
  const Image row = row_image({-1000, -160, 0, 240, 900}, DType::int16);
  EXPECT_THAT(values_of("rescale", row, {{"from", Numbers{-160, 240}}, {"dtype", "uint8"}}),
              ElementsAre(0, 0, 102, 255, 255));
  EXPECT_THAT(values_of("rescale", row_image({2, 3, 6}), {{"to", Numbers{1, -1}}}), ElementsAre(1, 0.5, -1));
  EXPECT_THAT(values_of("rescale", row_image({2, 2}), {}), ElementsAre(0, 0));
  EXPECT_THAT(values_of("rescale", as_labels(row_image({2, 6})), {}), ElementsAre(0, 1));
}

TEST(Rescale, LargeImagesOfNarrowIntegersFollowTheFormulaAndCountEachClippedVoxel) {
  Random random(26);
  for (const DType dtype : {DType::int8, DType::uint8, DType::int16, DType::uint16}) {
    const Image image = image_of(random_tensor(random, dtype, {1, 1, 65, 128, 128}));
    Values expected = image.voxels.values();
    const Index negative = std::ranges::count_if(expected, [](double value) { return value < 8; });
    for (double& value : expected) value = (std::clamp(value, -8.0, 56.0) + 8) / 64;
    EXPECT_TRUE(values_of("rescale", image, {{"from", Numbers{-8, 56}}}) == expected) << name(dtype);

    Counters counters;
    const SourcePtr shifted =
        set_up("rescale", image, {{"from", Numbers{8, 263}}, {"dtype", "uint8"}, {"clip", false}}).image;
    shifted->read(shifted->info().region(), {.counters = &counters});
    EXPECT_EQ(counters.clipped, negative) << name(dtype);
  }
}

TEST(Crop, TheBoxMayBeThatOfAMaskOrOfTheSubject) {
  Image row = row_image({0, 0, 0, 1, 0, 9, 0, 0, 0, 0});
  row.info.oriented = true;
  EXPECT_THAT(values_of("crop", row, {{"foreground", true}}), ElementsAre(1, 0, 9));
  const Image around = filtered(
      "crop", row, {{"mask", argument(flipped(row_image({0, 0, 0, 0, 0, 1})))}, {"margin", Numbers{1.5}}});
  EXPECT_THAT(around.voxels.values(), ElementsAre(1, 0, 9, 0, 0));
  EXPECT_EQ(around.info.geometry.origin[0], 3);
  EXPECT_THAT(error_of([&] { set_up("crop", row, {{"mask", argument(flipped(row_image({0, 0})))}}); }),
              HasSubstr("covers no voxel"));

  EXPECT_THAT(values_of("crop", row_image({3, 5, 2, 400, 90, 380, 4, 1}), {{"foreground", true}}),
              ElementsAre(400, 90, 380));
  Image ct = row_image({-3024, -990, 40, -900, 60, -1010});
  ct.info.meaning.background = {-1000};
  EXPECT_THAT(values_of("crop", ct, {{"foreground", true}}), ElementsAre(40, -900, 60));
}

TEST(Normalize, NumbersMayBeFixedOrMeasuredInsideAMask) {
  const Image row = row_image({-1000, 0, 100, 3000});
  EXPECT_THAT(values_of("normalize", row, {{"clip", Numbers{-175, 250}}, {"mean", 50.0}, {"std", 100.0}}),
              ElementsAre(-2.25, -0.5, 0.5, 2));
  EXPECT_THAT(values_of("normalize", row,
                        {{"clip", Numbers{-1e4, 1e4}}, {"mask", argument(row_image({0, 1, 1, 0}))}}),
              ElementsAre(-21, -1, 1, 59));
}

TEST(Preparation, EveryStepIsTheSameInAnyTiling) {
  Random random(2);
  const Image image = image_of(random_tensor(random, DType::int16, {2, 2, 6, 7, 8}));
  const Value labels = argument(random_labels(random, {8, 7, 6}, 2, DType::uint8));
  for (const auto& [filter, settings] :
       std::vector<std::pair<std::string, Given>>{{"pad", {{"multiple", Numbers{5}}}},
                                                  {"threshold", {{"above", 3.0}}},
                                                  {"mask", {{"with", labels}}},
                                                  {"rescale", {}},
                                                  {"crop", {{"mask", labels}}}})
    EXPECT_TRUE(same_in_any_tiling(random, *set_up(filter, image, settings).image)) << filter;
}

TEST(Stats, FramesAndNamesHaveColumns) {
  Image labels = row_image({4, 4});
  labels.info.meaning.segments = {{"liver", 4}};
  const Image series = image_of(Tensor::of(DType::float32, {2, 1, 1, 1, 2}, {1, 3, 10, 18}));
  const Table table =
      *set_up("stats", series, {{"labels", argument(labels)}, {"per-frame", true}, {"correction", 0.0}})
           .table;
  const auto cell = [&](std::size_t row, const char* column) {
    return describe(table.rows.at(row).at(std::ranges::find(table.columns, column) - table.columns.begin()));
  };
  EXPECT_THAT(
      (std::array{cell(0, "std"), cell(1, "frame"), cell(1, "name"), cell(1, "mean"), cell(1, "std")}),
      ElementsAre("1", "1", "liver", "14", "4"));
}

}  // namespace
}  // namespace voxscope::testing
