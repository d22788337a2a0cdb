// A statistical map on a head, an atlas through a registration, and a series in time.

#include <QTableView>

#include "widgets/views/legend.h"
#include "widgets/words.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class Overlays : public Workbench {
 public:
  static constexpr Vec3 hot{37.5, 2.5, 2.5};
  static constexpr Vec3 cold{-37.5, 2.5, 2.5};

  /// 8 at `hot` and -6 at `cold`, falling to zero over 30 mm.
  static Image map() {
    return drawn([](const Vec3& at, Index) {
      const auto cone = [&](const Vec3& tip) { return std::max(0.0, 1 - length(at - tip) / 30); };
      return 8 * cone(hot) - 6 * cone(cold);
    });
  }

  QColor settled_colour(const Vec3& world) const {
    user.wait_until_idle();
    return colour_at(axial_view, world);
  }

  QImage volume() const {
    user.wait_until_idle();
    return user.find("3D view")->grab().toImage();
  }

  /// Straight from the front, so that the patient's left is on the right.
  void face_the_viewer() const { Driver::drag(user.find("3D view"), {100, 100}, {164, 72}); }
};

double mean_gap(const QImage& a, const QImage& b) {
  double total = 0;
  for (int y = 0; y < a.height(); ++y) {
    for (int x = 0; x < a.width(); ++x) total += std::abs(qGray(a.pixel(x, y)) - qGray(b.pixel(x, y)));
  }
  return total / a.width() / a.height();
}

TEST_F(Overlays, ASignedMapHasTwoColoursTwoThresholdsAndItsOwnBar) {
  user.drop({put("zstat.nii", map()), put("t1.nii", head())});
  EXPECT_GT(settled_colour(hot).red(), settled_colour(hot).blue() + 100);
  EXPECT_GT(settled_colour(cold).blue(), settled_colour(cold).red() + 100);
  EXPECT_TRUE(is_grey(settled_colour({0, 60, 2.5})));
  EXPECT_GT(settled_colour({0, 60, 2.5}).red(), 40) << "zero is clear";
  auto& legend = dynamic_cast<Legend&>(*user.find("Colour bars"));
  EXPECT_THAT(described("Colour bars"), AllOf(HasSubstr("t1.nii: 0 to"), HasSubstr("zstat.nii: -")));
  const QImage bars = legend.grab().toImage();
  const QRect bar = legend.bar_of(1).toRect();
  EXPECT_GT(bars.pixelColor(bar.left() + 9, bar.center().y()).blue(), 200);
  EXPECT_LT(bars.pixelColor(bar.center()).value(), 30);
  EXPECT_GT(bars.pixelColor(bar.right() - 9, bar.center().y()).red(), 200);

  // Three voxels from its tip, each side has half of its value.
  user.select_layer("zstat.nii");
  user.type("Threshold", "3.9");
  user.type("Negative threshold", "3.1");
  EXPECT_FALSE(is_grey(settled_colour(hot + Vec3{0, 15, 0})));
  EXPECT_TRUE(is_grey(settled_colour(cold + Vec3{0, 15, 0})));
  user.type("Threshold", "4.1");
  user.type("Negative threshold", "-2.9");
  EXPECT_TRUE(is_grey(settled_colour(hot + Vec3{0, 15, 0})));
  EXPECT_FALSE(is_grey(settled_colour(cold + Vec3{0, 15, 0})));

  face_the_viewer();
  const QImage blobs = volume();
  const QColor left = blobs.pixelColor(blobs.rect().center() + QPoint(46, -3));
  const QColor right = blobs.pixelColor(blobs.rect().center() + QPoint(-46, -3));
  EXPECT_GT(left.red(), left.blue() + 50);
  EXPECT_GT(right.blue(), right.red() + 30);

  user.choose("Colours", "Diverging");
  user.type("Darkest value", "-3");
  user.wait_until_idle();
  Paint paint = user.session().shown_selection()->sides[after_side].paint;
  paint.clear.reset();
  const auto [red, green, blue, alpha] = paint.colour_of(0);
  EXPECT_LT(red + green + blue, 60) << "zero stays in the dark middle of the colours";
  const QImage picture = user.canvas(axial_view);
  reopen();
  EXPECT_EQ(user.canvas(axial_view), picture);
}

TEST_F(Overlays, AnAtlasComesThroughARegistrationAndGivesEachRegionsMean) {
  // The registration samples 10 mm to the left and then 20 mm to the back, which is where the atlas was
  // drawn.
  Image moved = atlas();
  moved.info.geometry.origin = moved.info.geometry.origin + Vec3{10, 20, 0};
  Image field{drawn([](auto&&...) { return 0; }).info, Tensor(DType::float32, {1, 3, 40, 48, 40})};
  field.info.channels = 3;
  field.info.meaning = {.components = Components::vector, .basis = lps_basis};
  fill_with(field.voxels, 0);
  fill_with(field.voxels.slice(channel_axis, {0, 1}), 10);
  folder.write("atlas.nii.txt", "2 Inferior_frontal_gyrus_R\n37 Hippocampus_L\n9 Speck\n");
  const Image values = drawn([&](const Vec3& at, Index) { return at[0] + 0.25; });
  user.drop({put("t1.nii", head()), put("values.nii", values), put("atlas.nii", moved)});
  user.select_layer("atlas.nii");
  user.click("Layer actions");
  user.pick_from_menu({"Put on the file grid of", "t1.nii"});
  user.drop({folder.write("affine.txt",
                          "#Insight Transform File V1.0\nTransform: AffineTransform_double_3_3\n"
                          "Parameters: 1 0 0 0 1 0 0 0 1 0 20 0\nFixedParameters: 0 0 0\n")});
  user.answer({Driver::with_button("Use as a transform")});
  user.drop({put("warp.nii", field)});
  EXPECT_EQ(materialize(*user.session().shown_selection()->result.image()).voxels.values(),
            atlas().voxels.values());

  user.show_page("Statistics");
  user.wait_until_idle();
  auto& table = dynamic_cast<QTableView&>(*user.find("Statistics"));
  const Table means = user.window().table();
  const auto mean = std::ranges::find(means.columns, "mean") - means.columns.begin();
  EXPECT_EQ(means.rows.back()[1], Cell("Hippocampus_L"));
  EXPECT_NEAR(std::get<double>(means.rows.back().at(mean)), 40.25, 1e-9)
      << "the box's middle is 40 mm to the left";
  EXPECT_LE(table.columnViewportPosition(mean) + table.columnWidth(mean), table.viewport()->width());
}

TEST_F(Overlays, ACheckerboardShowsEachLayerInEveryOtherSquare) {
  const auto flat = [&](double level) {
    return drawn([=](const Vec3& at, Index) { return level + (at[2] > 50 ? at[2] + at[0] / 9 : 0); });
  };
  user.drop({put("dark.nii", flat(0.5)), put("bright.nii", flat(200.5))});
  user.select_layer("bright.nii");
  user.type("Darkest value", "0");
  user.type("Brightest value", "200");
  user.click("Checkerboard");
  // The squares are a seventh of 240 mm.
  EXPECT_EQ(settled_colour({17, 17, 0}), QColor(Qt::white));
  EXPECT_EQ(settled_colour({51, 51, 0}), QColor(Qt::white));
  EXPECT_LT(settled_colour({51, 17, 0}).value(), 10);
  EXPECT_LT(settled_colour({-17, 17, 0}).value(), 10);
}

TEST_F(Overlays, ASeriesHasACourseInTimeForAVoxelAndForItsRegion) {
  Image series = drawn([](const Vec3& at, Index frame) { return at[0] * frame + at[1] + 0.25; }, 4);
  series.info.frame_step = 2;
  folder.write("atlas.nii.txt", "37 Hippocampus_L\n");
  user.drop({put("bold.nii", series), put("atlas.nii", atlas())});
  EXPECT_THAT(plan(), HasSubstr("Frames 4"));
  user.show_page("Time");
  QTest::mouseClick(user.view(axial_view), Qt::LeftButton, {}, user.pixel_of(axial_view, hot));
  user.wait_until_idle();
  EXPECT_EQ(to_csv(user.window().table()),
            "time_s,voxel,region_mean\n0,2.75,0.25\n2,40.25,40.25\n4,77.75,80.25\n6,115.25,120.25\n");
  EXPECT_EQ(described("Time course"), "Voxel, Mean of Hippocampus_L");
  QWidget* chart = user.find("Time course");
  chart->grab();
  QTest::mouseClick(chart, Qt::LeftButton, {}, {chart->width() - 4, chart->height() / 2});
  user.wait_for_scene();
  EXPECT_THAT(probed(), HasSubstr("115.25"));
}

TEST_F(Overlays, TheGraphicsCardDrawsWhatTheCpuDrawsAndBothCanBeCut) {
  // Its axes make a left-handed set, and a stump on the patient's left tells the sides apart.
  Image scan = drawn(
      [](const Vec3& at, Index) {
        return 900 * std::clamp(5 - std::min(length(at) - 10, 2.5 * length(at - Vec3{60, 0, 30})) / 10, 0.0,
                                1.0) +
               std::abs(at[1]) / 9;
      },
      1, DType::int16);
  const Tensor mirrored(DType::int16, scan.info.shape());
  copy(scan.voxels, mirrored, {x_axis});
  scan.info.geometry = scan.info.geometry.sampled({39, 0, 0}, {-1, 1, 1});
  user.drop({put("scan.nii", {scan.info, mirrored})});
  user.choose("Type", "same");
  face_the_viewer();
  std::vector<QImage> earlier;
  for (const char* look : {"Automatic", "Cut at the crosshair", "Maximum intensity"}) {
    user.action(look)->trigger();
    user.action("The CPU")->trigger();
    const QImage by_cpu = volume();
    EXPECT_EQ(described("3D view"), "Drawn by the CPU");
    user.action("The graphics card")->trigger();
    const QImage by_card = volume();
    EXPECT_EQ(described("3D view"), "Drawn by the graphics card");
    EXPECT_LT(mean_gap(by_card, by_cpu), 4) << look << ", in levels of 255";
    EXPECT_GT(mean_gap(by_card, by_cpu.flipped(Qt::Horizontal)), 1.5 * mean_gap(by_card, by_cpu)) << look;
    if (earlier.size() == 1) {
      EXPECT_TRUE(is_grey(by_card.pixelColor(by_card.rect().center()))) << "the slice lies on the cut";
      EXPECT_FALSE(is_grey(earlier[0].pixelColor(by_card.rect().center())));
    }
    earlier.push_back(by_card);
  }
}

TEST_F(Overlays, AVolumeThatTheCardCannotHoldIsDrawnByTheCpu) {
  Image rod = image_of(random_tensor(random, DType::float32, {1, 1, 4, 4, 17000}));
  rod.info.geometry.axes[0] = {0.0003, 0, 0};
  user.action("The graphics card")->trigger();
  user.drop({put("rod.nii", rod)});
  const QImage picture = volume();
  EXPECT_THAT(described("3D view"), HasSubstr("CPU, because it is too large"));
  EXPECT_GT(qGray(picture.pixel(picture.rect().center())), 80);
}

}  // namespace
}  // namespace voxscope::testing
