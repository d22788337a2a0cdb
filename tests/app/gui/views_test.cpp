#include "widgets/charts/histogram.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class Views : public Workbench {
 public:
  void hover(ViewIndex view) const { Driver::move(user.view(view), {30, 30}); }
  Vec3 moved_by(const std::function<void()>& act) const {
    const Vec3 start = user.session().cursor();
    act();
    user.wait_for_scene();
    return user.session().cursor() - start;
  }
  ValueRange window() const { return user.session().scene().layers[0].sides[after_side].paint.window; }
};

// Relative to the middle of the picture, with y upwards.
QPointF centre_of_brightness(const QImage& picture) {
  QPointF sum;
  double count = 0;
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      if (qGray(picture.pixel(x, y)) < 128) continue;
      sum += QPointF(x - picture.width() / 2.0, picture.height() / 2.0 - y);
      ++count;
    }
  }
  return sum / count;
}

// A pixel on the edge between two voxels may show either.
double share_equal(const QImage& a, const QImage& b) {
  double equal = 0;
  for (int y = 0; y < a.height(); ++y) {
    for (int x = 0; x < a.width(); ++x) equal += a.pixel(x, y) == b.pixel(x, y) ? 1 : 0;
  }
  return equal / a.width() / a.height();
}

TEST_F(Views, ThePatientsSidesAreWhereTheLettersSayHoweverTheFileIsStored) {
  // A cube 20 mm to the left of the middle, 10 mm to the back and 15 mm up.
  const Vec3 spot{20, 10, 15};
  const std::vector<std::array<Vec3, 3>> storages{{{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}},
                                                  {{{-2, 0, 0}, {0, -2, 0}, {0, 0, 3}}},
                                                  {{{0, 0, -2}, {3, 0, 0}, {0, -2, 0}}},
                                                  {{{1.6, 1.2, 0}, {-1.2, 1.6, 0}, {0, 0, 2}}}};
  for (int file = 0; const auto& axes : storages) {
    ImageInfo info{.size = {41, 41, 41}, .geometry = {axes}, .oriented = true};
    info.geometry.origin = -1 * info.geometry.to_world({20, 20, 20});
    Values values;
    for (Index i = 0; i < 41 * 41 * 41; ++i) {
      values.push_back(
          length(info.geometry.to_world(to_vec3({i % 41, i / 41 % 41, i / 41 / 41})) - spot) < 7 ? 0.5 : 0);
    }
    user.action("Close layer")->trigger();
    user.drop({put(std::to_string(file++) + ".nii", {info, Tensor::of(info.dtype, info.shape(), values)})});
    user.session().change_view([](ViewSettings& view) { view.patient_planes = true; });
    user.session().move_cursor(spot);
    user.wait_for_scene();
    const std::array<QPointF, 3> expected{{{20, -10}, {20, 15}, {10, 15}}};
    for (const ViewIndex view : {axial_view, coronal_view, sagittal_view}) {
      EXPECT_EQ(user.session().scene().planes[view].letters, (std::array{"RLAP", "RLSI", "APSI"}[view]));
      EXPECT_NEAR(QLineF({}, centre_of_brightness(user.canvas(view))).angle(),
                  QLineF({}, expected[view]).angle(), 4)
          << file << ' ' << view;
    }
  }
}

TEST_F(Views, APictureGetsOneViewWithItsOwnColoursAndNoAnatomy) {
  user.drop({put("a.png", image_of(Tensor::of(DType::uint8, {1, 3, 1, 2, 2},
                                              {255, 0, 0, 9, 0, 255, 0, 99, 0, 0, 255, 199})))});
  EXPECT_THAT(user.all("3D view"), IsEmpty());
  EXPECT_THAT(said("convention"), HasSubstr("no orientation"));
  const QImage picture = user.canvas(axial_view);
  const QPoint centre = picture.rect().center();
  EXPECT_EQ(picture.pixelColor(centre + QPoint(-40, -40)), QColor(255, 0, 0));
  EXPECT_EQ(picture.pixelColor(centre + QPoint(40, -40)), QColor(0, 255, 0));
  EXPECT_EQ(picture.pixelColor(centre + QPoint(40, 40)), QColor(9, 99, 199));
  // The voxels are large here, so each shows its values.
  const QRect middle(user.pixel_of(axial_view, {0, 0, 0}) - QPoint(20, 20), QSize(40, 40));
  EXPECT_NE(user.view(axial_view)->grab(middle).toImage().convertToFormat(QImage::Format_RGB32),
            picture.copy(middle));
}

TEST_F(Views, TheMouseAndKeysMoveTheCrosshairInTheViewUnderThePointer) {
  user.drop({put("scan.nii", head())});
  EXPECT_TRUE(near(moved_by([&] { Driver::wheel(user.view(axial_view), 2); }), {0, 0, 10}, 1e-9));
  hover(coronal_view);
  EXPECT_TRUE(near(moved_by([&] { user.press(Qt::Key_PageDown); }), {0, -5, 0}, 1e-9));
  EXPECT_TRUE(near(moved_by([&] { user.press(Qt::Key_Right); }), {5, 0, 0}, 1e-9));
  hover(sagittal_view);
  EXPECT_TRUE(near(moved_by([&] { user.press(Qt::Key_Right); }), {0, 5, 0}, 1e-9));

  QTest::mouseClick(user.view(axial_view), Qt::LeftButton, {}, user.pixel_of(axial_view, marker));
  user.wait_for_scene();
  EXPECT_TRUE(near(user.session().cursor(), marker, 1));
  EXPECT_GT(colour_at(sagittal_view, marker).red(), 240);
  Driver::move(user.view(axial_view), user.pixel_of(axial_view, {-20, 30, 12}), {}, Qt::ShiftModifier);
  EXPECT_TRUE(near(user.session().cursor(), {-20, 30, 12}, 1));
}

TEST_F(Views, ZoomPanFitAndMaximise) {
  user.drop({put("scan.nii", head())});
  QWidget* axial = user.view(axial_view);
  const QImage fitted = user.canvas(axial_view);
  const QPoint start = user.pixel_of(axial_view, marker);
  Driver::drag(axial, {100, 100}, {130, 80}, Qt::MiddleButton);
  EXPECT_EQ(user.pixel_of(axial_view, marker), start + QPoint(30, -20));
  Driver::wheel(axial, 3, Qt::ControlModifier);
  Driver::drag(axial, {100, 100}, {100, 60}, Qt::RightButton);
  EXPECT_NE(user.canvas(axial_view), fitted);
  user.press(Qt::Key_R);
  EXPECT_EQ(user.canvas(axial_view), fitted);

  QTest::mouseDClick(axial, Qt::LeftButton);
  EXPECT_THAT(user.all("Coronal view"), IsEmpty());
  user.press(Qt::Key_M);
  EXPECT_THAT(user.all("Coronal view"), Not(IsEmpty()));
}

TEST_F(Views, ContrastFollowsTheDragTheHistogramTheFieldsAndThePresets) {
  user.drop({put("scan.nii", head())});
  const ValueRange automatic = window();
  Driver::drag(user.view(axial_view), {100, 100}, {160, 100}, Qt::LeftButton, Qt::ControlModifier);
  user.wait_for_scene();
  EXPECT_GT(window().high - window().low, 1.2 * (automatic.high - automatic.low));
  user.press(Qt::Key_Z, Qt::ControlModifier);
  user.wait_for_scene();
  EXPECT_EQ(window(), automatic) << "a drag is one step to undo";

  auto& histogram = dynamic_cast<Histogram&>(*user.find("Histogram"));
  Driver::drag(&histogram, QPoint(histogram.x_of(automatic.high), 30), QPoint(histogram.x_of(500), 30));
  user.wait_for_scene();
  EXPECT_NEAR(window().high, 500, 10);

  user.type("Brightest value", "2000");
  user.wait_for_scene();
  const double value = head().voxels.crop({{{0, 1}, {0, 1}, {20, 21}, {23, 24}, {12, 13}}}).values()[0];
  EXPECT_NEAR(colour_at(axial_view, {37.5, 2.5, 2.5}).red(), 255 * value / 2000, 1);
  user.type("Darkest value", "3000");
  EXPECT_THAT(said("contrast error"), HasSubstr("the lower first"));
  hover(axial_view);
  user.press(Qt::Key_J, Qt::ControlModifier);
  user.wait_for_scene();
  EXPECT_EQ(window(), automatic);
}

TEST_F(Views, LabelsFadeHideAndTurnToOutlines) {
  user.drop({put("scan.nii", head()), put("atlas.nii", atlas())});
  const auto saturation = [&] {
    user.wait_for_scene();
    return colour_at(axial_view, marker).saturation();
  };
  const int start = saturation();
  hover(axial_view);
  user.press(Qt::Key_D);
  EXPECT_GT(saturation(), start);
  user.press(Qt::Key_A);
  user.press(Qt::Key_S);
  EXPECT_EQ(saturation(), 0);
  user.press(Qt::Key_S);
  user.press(Qt::Key_BracketRight);
  user.click("Outlines");
  EXPECT_LT(saturation(), start / 2);
  const QImage outlined = user.canvas(axial_view);
  const QPoint border = user.pixel_of(axial_view, {60, 0, 0});
  int strongest = 0;
  for (int x = -2; x <= 2; ++x)
    strongest = std::max(strongest, outlined.pixelColor(border + QPoint(x, 0)).saturation());
  EXPECT_GT(strongest, start);
}

TEST_F(Views, TheWipeAndSideBySideShowBeforeOnTheLeftAndAfterOnTheRight) {
  user.drop({put("scan.nii", head())});
  user.type("Spacing", "20");
  user.wait_for_scene();
  const auto shown = [&](const char* mode) {
    user.click(mode);
    return user.canvas(coronal_view);
  };
  const QImage before = shown("Before");
  const QImage after = shown("After");
  shown("Wipe");
  Driver::drag(user.view(coronal_view), {before.width() / 2, 50}, {150, 50});
  const QImage wiped = user.canvas(coronal_view);
  const QRect left(0, 0, 150, wiped.height());
  const QRect right(150, 0, wiped.width() - 150, wiped.height());
  EXPECT_GT(share_equal(wiped.copy(left), before.copy(left)), 0.98);
  EXPECT_GT(share_equal(wiped.copy(right), after.copy(right)), 0.98);
  EXPECT_LT(share_equal(wiped.copy(left), after.copy(left)), 0.9);

  user.type("Spacing", "5");
  user.wait_for_scene();
  shown("Side by side");
  Driver::drag(user.view(coronal_view), {40, 40}, {60, 70}, Qt::MiddleButton);
  const QImage pair = user.canvas(coronal_view);
  const int half = (pair.width() + 1) / 2;
  EXPECT_GT(
      share_equal(pair.copy(0, 0, half - 2, pair.height()), pair.copy(half, 0, half - 2, pair.height())),
      0.98)
      << "the cameras are linked";
}

TEST_F(Views, AProfileReadsTheValuesAlongALine) {
  user.drop({put("ramp.npy",
                 image_of(Tensor::of(DType::float32, {1, 1, 1, 2, 4}, {0.5, 1.5, 2.5, 3.5, 0, 0, 0, 0})))});
  hover(axial_view);
  user.press(Qt::Key_L);
  Driver::drag(user.view(axial_view), user.pixel_of(axial_view, {0, 0, 0}),
               user.pixel_of(axial_view, {3, 0, 0}));
  const Table profile = user.window().results().table();
  ASSERT_THAT(profile.rows, Not(IsEmpty()));
  EXPECT_EQ(profile.rows.front()[1], Cell(0.5));
  EXPECT_EQ(profile.rows.back()[2], Cell(3.5));
  EXPECT_NEAR(std::get<double>(profile.rows.back()[0]), 3, 0.02);
}

TEST_F(Views, FramesHaveASlider) {
  user.drop({put("series.npy", image_of(Tensor::of(DType::float32, {3, 1, 1, 1, 1}, {0.5, 1.5, 2.5})))});
  QTest::keyClick(user.find("Frame"), Qt::Key_End);
  user.wait_for_scene();
  EXPECT_THAT(probed(), HasSubstr("\n2.5"));
}

TEST_F(Views, TheVolumeIsRenderedWithLabelSurfacesOnTheirOwnSideAndTurns) {
  user.drop({put("scan.nii", head())});
  QWidget* volume = user.find("3D view");
  const auto picture = [&] {
    user.wait_until_idle();
    return volume->grab().toImage();
  };
  const QImage skin = picture();
  EXPECT_GT(qGray(skin.pixel(skin.rect().center())), 100);
  Driver::drag(volume, {100, 100}, {164, 72});
  EXPECT_NE(picture(), skin);

  // Now the patient faces us, so the left is on the right.
  user.drop({put("atlas.nii", atlas())});
  const QImage labelled = picture();
  const Rgba left = label_colours()[37];
  EXPECT_NEAR(labelled.pixelColor(labelled.rect().center() + QPoint(48, -12)).hue(),
              QColor(left[0], left[1], left[2]).hue(), 25);
  user.action("Slice planes")->trigger();
  EXPECT_NE(picture(), labelled);
}

}  // namespace
}  // namespace voxscope::testing
