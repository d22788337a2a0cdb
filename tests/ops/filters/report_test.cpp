#include "ops/measure/report_meter.h"

#include <cmath>
#include <numbers>

#include "core/data/field_of_view.h"
#include "core/pipeline/evaluator.h"
#include "ops/filters/filters.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

std::string lost_labels_warning(const Report& report) {
  return join(texts_of(lost_labels_notice(report)), "");
}

Report report_of(const Image& image, const std::vector<std::pair<std::string, Given>>& filters) {
  Pipeline steps;
  for (const auto& [filter, settings] : filters) steps.push_back({&filter_named(filter), {settings}});
  const SourcePtr input = array_source(image);
  return measure_report(steps, Evaluator().run(steps, input), input);
}

Report resampled(const Image& image, const Given& settings) {
  return report_of(image, {{"resample", settings}});
}

TEST(Reports, LostLabelsComeFirstAndEveryVolumeIsCompared) {
  // Halving keeps the odd voxels: 2, 2, 2 and 0.
  const Report report = resampled(as_labels(row_image({2, 2, 2, 2, 9, 2, 0, 0})), {{"spacing", Numbers{2}}});
  ASSERT_EQ(report.labels.size(), 2U);
  EXPECT_EQ(report.labels[0].label, Cell{Index{9}});
  EXPECT_TRUE(report.labels[0].lost());
  EXPECT_EQ(report.labels[1].change_percent(), 20);
  EXPECT_EQ(lost_labels_warning(report), "1 label is lost on the new grid: 9");
  EXPECT_NEAR(report.centroid_shift_mm.value(), 0, 1e-12);
}

TEST(Reports, LabelsThatADoubleCannotTellApartAreCountedApart) {
  const Image labels = as_labels(row_image({0x1p60, 0x1p60, 0x1p60, 0x1p60}, DType::uint64));
  labels.voxels.data<std::uint64_t>()[0] += 1;
  EXPECT_EQ(lost_labels_warning(resampled(labels, {{"spacing", Numbers{2}}})),
            "1 label is lost on the new grid: 1152921504606846977");
}

TEST(Reports, TheCentroidAndTheFieldOfViewAreMeasured) {
  // The samples at 0 and 3 mm miss the voxel at 4 mm, and the grid runs from -1.5 to 4.5 mm, not -0.5 to 6.5.
  Image bright = row_image({-5, -5, -5, 295, 295, -5, -5});
  bright.info.meaning.background = {-5};
  const Report report = resampled(
      bright, {{"spacing", Numbers{3}}, {"anchor", "first-voxel"}, {"antialias", false}, {"dtype", "int16"}});
  EXPECT_NEAR(report.centroid_shift_mm.value(), 0.5, 1e-12);
  EXPECT_NEAR(report.gained_mm3, 1, 1e-5);
  EXPECT_NEAR(report.lost_mm3, 2, 1e-5);
  EXPECT_EQ(resampled(row_image({-9, 0.5, 282}), {{"scale", Numbers{1}}, {"dtype", "uint8"}}).clipped, 2);
}

TEST(Reports, APipelineIsComparedFromEndToEnd) {
  const Image labels = as_labels(row_image({1, 1, 2, 2, 3, 3, 4, 4}));
  const Given half{{"size", Numbers{4}}};
  const Report report =
      report_of(labels, {{"crop", half}, {"normalize", {}}, {"resample", {{"spacing", Numbers{2}}}}});
  EXPECT_EQ(lost_labels_warning(report), "2 labels are lost on the new grid: 3, 4");
  EXPECT_THAT(summary_of(report), AllOf(HasSubstr("2 of 4 labels kept"), HasSubstr("50.0% lost")));
  // A mask of one label is meant to drop the others, but the crop before it is not.
  EXPECT_EQ(lost_labels_warning(report_of(labels, {{"select", {{"values", Numbers{2}}}}})), "");
  EXPECT_THAT(lost_labels_warning(report_of(labels, {{"crop", half}, {"select", {{"values", Numbers{2}}}}})),
              HasSubstr("3, 4"));
}

TEST(Reports, EachLayerHasItsOwnLabels) {
  Image layers = as_labels(image_of(Tensor::of(DType::uint8, {1, 2, 1, 1, 4}, {1, 1, 1, 1, 1, 0, 0, 0})));
  layers.info.meaning.segments = {{.name = "liver"}, {.name = "tumour", .layer = 1}};
  EXPECT_EQ(lost_labels_warning(resampled(layers, {{"spacing", Numbers{2}}})),
            "1 label is lost on the new grid: 1 (tumour) in layer 1");
}

TEST(Reports, FillIsNoMassWhateverItsValue) {
  const Image signed_map = row_image({0, 7, 0, -3, 0});
  Image wider = row_image(Values(40));
  wider.info.geometry.origin = {-4, 0, 0};
  for (const Value& fill : {Value{"auto"}, Value{500.0}, Value{-500.0}}) {
    const Report report =
        resampled(signed_map, {{"like", ImageArgument{"wider", array_source(wider)}}, {"fill", fill}});
    EXPECT_NEAR(report.centroid_shift_mm.value(), 0, 1e-9);
  }
}

TEST(Reports, VoxelsWithoutDataAreCounted) {
  Image image = row_image({NAN, 1, 2, -2000, -2000, 3});
  image.info.meaning.padding = Padding{-2000};
  const Report report = resampled(image, {{"scale", Numbers{2}}});
  EXPECT_EQ(report.no_data_before, 3);
  EXPECT_EQ(report.no_data_after, 6);
}

TEST(Reports, MatchingTheExtentsOfTwoArraysMovesNothing) {
  Image mask = as_labels(row_image({0, 1, 1, 0, 0}));
  Image finer = row_image(Values(10));
  mask.info.has_spacing = finer.info.has_spacing = false;
  const Report report = resampled(mask, {{"like", ImageArgument{"finer", array_source(finer)}}});
  EXPECT_EQ(summary_of(report), "centroid moved 0.000 mm; same field of view; 1 of 1 labels kept");
}

TEST(FieldsOfView, TwoSquaresAtFortyFiveDegreesShareAnOctagon) {
  const ImageInfo square{.size = {10, 10, 3}};
  ImageInfo turned = square;
  const double c = std::sqrt(0.5);
  turned.geometry.axes = {{{c, c, 0}, {c, -c, 0}, {0, 0, 1}}};
  turned.geometry.origin = centre_of(square) - centre_of(turned);
  EXPECT_NEAR(shared_volume(square, turned), 3 * 200 * (std::numbers::sqrt2 - 1), 1e-3);
  EXPECT_NEAR(shared_volume(square, square), 300, 1e-3);
}

}  // namespace
}  // namespace voxscope::testing
