#include "ops/analysis/report.h"

#include <cmath>
#include <numbers>

#include "core/data/field_of_view.h"
#include "ops/filters/filters.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

ResampleReport report_of(const Image& image, const Given& settings) {
  return measure_resample({&filter_named("resample"), {settings}}, *array_source(image),
                          set_up("resample", image, settings));
}

TEST(Reports, LostLabelsComeFirstAndEveryVolumeIsCompared) {
  // Halving keeps the odd voxels: 2, 2, 2 and 0.
  const ResampleReport report =
      report_of(as_labels(row_image({2, 2, 2, 2, 9, 2, 0, 0})), {{"spacing", Numbers{2}}});
  ASSERT_EQ(report.labels.size(), 2U);
  EXPECT_EQ(report.labels[0].label, 9);
  EXPECT_TRUE(report.labels[0].lost());
  EXPECT_EQ(report.labels[1].change_percent(), 20);
  EXPECT_EQ(lost_labels_warning(report), "1 label is lost on the new grid: 9");
  EXPECT_NEAR(report.centroid_shift_mm.value(), 0, 1e-12);
}

TEST(Reports, LabelsThatADoubleCannotTellApartAreCountedApart) {
  const Image labels = as_labels(row_image({0x1p60, 0x1p60, 0x1p60, 0x1p60}, DType::uint64));
  labels.voxels.data<std::uint64_t>()[0] += 1;
  EXPECT_EQ(lost_labels_warning(report_of(labels, {{"spacing", Numbers{2}}})),
            "1 label is lost on the new grid: 1152921504606846977");
}

TEST(Reports, TheCentroidAndTheFieldOfViewAreMeasured) {
  // The samples at 0 and 3 mm miss the voxel at 4 mm, and the grid runs from -1.5 to 4.5 mm, not -0.5 to 6.5.
  const ResampleReport report = report_of(
      row_image({-5, -5, -5, 295, 295, -5, -5}),
      {{"spacing", Numbers{3}}, {"anchor", "first-voxel"}, {"antialias", false}, {"dtype", "int16"}});
  EXPECT_NEAR(report.centroid_shift_mm.value(), 0.5, 1e-12);
  EXPECT_NEAR(report.gained_mm3, 1, 1e-5);
  EXPECT_NEAR(report.lost_mm3, 2, 1e-5);
  EXPECT_EQ(report_of(row_image({-9, 0.5, 282}), {{"scale", Numbers{1}}, {"dtype", "uint8"}}).clipped, 2);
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
