// Scoring a prediction, and measuring structures that an image does not cover.

#include <QTableView>
#include <QTest>

#include "window_fixture.h"

namespace voxscope::testing {
namespace {

Image boxes(bool with_stray) {
  return Workbench::drawn(
      [=](const Vec3& at, Index) {
        const auto near = [&](const Vec3& centre, double reach) {
          return std::ranges::all_of(at - centre, [=](double gap) { return std::abs(gap) < reach; });
        };
        return near({-40, 0, 0}, 20) ? 1 : 2 * (near({40, 0, 0}, 20) || (with_stray && near({40, 70, 0}, 5)));
      },
      1, DType::uint8);
}

TEST_F(Workbench, TwoLabelMapsAreScoredOverTheirScanAndAClickGoesToTheWorstPoint) {
  user.drop({put("head.nii", head()), put("truth.nii", boxes(false)), put("found.nii", boxes(true))});
  user.select_layer("truth.nii");
  user.press(Qt::Key_C);
  user.select_layer("found.nii");
  user.wait_until_idle();
  // One box is right, and the other has 8 voxels beside its 512.
  EXPECT_EQ(said("score summary"), text("Mean Dice {:.3f}", (1 + 1024.0 / 1032) / 2));
  EXPECT_EQ(said("verdict"), "");
  EXPECT_GT(colour_at(axial_view, {0, 30, 0}).lightness(), 20);
  EXPECT_TRUE(is_grey(colour_at(axial_view, {0, 30, 0})));
  EXPECT_LT(colour_at(axial_view, {40, 0, 0}).saturation(), 128) << "the scan shows through";

  const auto& table = dynamic_cast<QTableView&>(*user.find("Scores"));
  QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                    table.visualRect(table.model()->index(0, 0)).center());
  EXPECT_LT(length(user.session().cursor() - Vec3{40, 72.5, 0}), 4);
  reopen();
  user.wait_until_idle();
  EXPECT_THAT(said("score summary"), HasSubstr("0.996"));
}

TEST_F(Workbench, EveryLayerOfOverlappingSegmentsIsDrawn) {
  Image layers =
      drawn([](const Vec3& at, Index layer) { return std::abs(at[0] - 60 * layer) < 20; }, 2, DType::uint8);
  std::swap(layers.info.frames, layers.info.channels);
  layers.voxels = layers.voxels.reshape(layers.info.shape());
  layers.info.set_kind(Kind::labels, "");
  layers.info.meaning.segments = {{.name = "Body", .colour = {{0, 1, 0}}},
                                  {.name = "PTV", .layer = 1, .colour = {{1, 0, 0}}}};
  user.drop({put("both.seg.nrrd", layers)});
  user.wait_until_idle();
  EXPECT_EQ(colour_at(axial_view, {0, 0, 0}).hue(), QColor(Qt::green).hue());
  const QPoint border = user.pixel_of(axial_view, {80, 0, 0});
  const QImage slice = user.canvas(axial_view);
  EXPECT_TRUE(std::ranges::any_of(std::views::iota(-3, 3), [&](int step) {
    return slice.pixelColor(border + QPoint(step, 0)).red() > 128;
  }));
}

TEST_F(Workbench, StatisticsNameTheirLabelsAndSayWhatLiesOutside) {
  Image half = head();
  half.info.size[2] = 20;
  half.voxels = half.voxels.crop(half.info.region()).contiguous();
  user.drop({put("dose.nii", half), put("organs.nii", boxes(false))});
  user.select_layer("dose.nii");
  user.show_page("Statistics");
  user.wait_until_idle();
  EXPECT_THAT(said("statistics note"), HasSubstr("organs.nii"));
  EXPECT_THAT(said("statistics warning"), HasSubstr("50%"));
}

}  // namespace
}  // namespace voxscope::testing
