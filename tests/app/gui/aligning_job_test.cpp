// Turning a scan by hand: by its landmarks, by a line, and by dragging.

#include <QClipboard>
#include <QTest>

#include "ops/resample/turn.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class AligningJob : public Workbench {
 public:
  /// The phantom, as it would be scanned after that motion.
  void open_moved(const Geometry& motion) {
    Image moved = head();
    moved.info.geometry = compose(motion, moved.info.geometry);
    user.drop({put("head.nii", moved)});
    user.add_filter("rotate");
    user.wait_until_idle();
  }
  void click_at(const Vec3& world, ViewIndex view = axial_view) const {
    user.session().move_cursor(world);
    user.wait_until_idle();
    QTest::mouseClick(user.view(view), Qt::LeftButton, {}, user.pixel_of(view, world));
  }
  bool has_marker_at(const Vec3& world) const {
    user.session().move_cursor(world);
    user.wait_until_idle();
    return colour_at(axial_view, world).lightness() >
           colour_at(axial_view, world + Vec3{-20, 0, 0}).lightness() + 20;
  }
};

TEST_F(AligningJob, ThreeClicksStraightenAHeadAndUndoAndWorkspacesKeepUp) {
  const Geometry tilt = turn_by({12, -9, 25}, {10, 0, 0});
  open_moved(tilt);
  ASSERT_TRUE(has_marker_at(tilt.to_world(marker)));
  user.click("AC, PC, midline");
  for (const Vec3& point : {Vec3{0, 0, 0}, {0, 60, 0}, {0, 20, 70}}) click_at(tilt.to_world(point));
  EXPECT_TRUE(has_marker_at(marker));
  EXPECT_FALSE(has_marker_at(tilt.to_world(marker)));
  user.action("Copy as command")->trigger();
  EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(),
              AllOf(HasSubstr(" align "), HasSubstr("--midline")));

  user.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(has_marker_at(tilt.to_world(marker)));
  user.press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
  reopen();
  EXPECT_TRUE(has_marker_at(marker));
}

TEST_F(AligningJob, PointsInALineAreRefused) {
  open_moved({});
  user.click("AC, PC, midline");
  for (int click = 0; click < 3; ++click) click_at({0, 0, 0});
  EXPECT_THAT(said("banner"), HasSubstr("line"));
  EXPECT_TRUE(has_marker_at(marker));
}

TEST_F(AligningJob, AClickedLineBecomesUpright) {
  const Geometry tilt = turn_by({0, 0, 30}, {});
  open_moved(tilt);
  user.click("A line");
  for (const double y : {-70, 70}) click_at(tilt.to_world({0, y, 0}));
  EXPECT_TRUE(has_marker_at(marker));
}

TEST_F(AligningJob, TheAnatomyFollowsADragOutsideTheRingAndInsideIt) {
  open_moved({});
  const auto drag = [&](const Vec3& from, const Vec3& to) {
    user.session().move_cursor({0, 0, marker[2]});
    user.wait_until_idle();
    Driver::drag(user.view(axial_view), user.pixel_of(axial_view, from), user.pixel_of(axial_view, to));
  };
  drag({95, 0, 0}, {0, 95, 0});
  EXPECT_TRUE(has_marker_at({0, marker[0], marker[2]}));
  drag({0, 0, 0}, {0, -30, 0});
  EXPECT_TRUE(has_marker_at({0, marker[0] - 30, marker[2]}));
  for (int undo = 0; undo < 2; ++undo) user.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(has_marker_at(marker));
}

TEST_F(Workbench, FramesPlayInALoopUntilTheyAreStopped) {
  user.drop({put("series.nii", drawn([](const Vec3& at, Index frame) { return at[0] + 40.5 * frame; }, 3))});
  const int first = colour_at(axial_view, {}).lightness();
  user.click("Play the frames");
  user.wait_for(
      [&] { return user.session().is_current() && colour_at(axial_view, {}).lightness() > first + 20; });
  // It is stopped within the wait, since the next frame may come with the next event.
  QWidget* play = user.find("Play the frames");
  user.wait_for([&] {
    if (user.session().selected()->display.frame != 0) return false;
    QTest::mouseClick(play, Qt::LeftButton);
    return true;
  });
  QTest::qWait(250);  // A player that had not stopped would move on in this time.
  user.wait_until_idle();
  EXPECT_EQ(colour_at(axial_view, {}).lightness(), first);
}

TEST_F(Workbench, APositionCanBeTypedAndTheLeftPutOnTheLeft) {
  user.drop({put("head.nii", head())});
  user.answer({[&](QWidget* dialog) { user.type("Position", "L 38 P 0 S 12", dialog); }});
  user.action("Go to a position")->trigger();
  EXPECT_LT(length(user.session().cursor() - marker), 5);
  const auto marker_is_right = [&] {
    user.wait_until_idle();
    const QImage slice = user.canvas(axial_view);
    const QPoint at = user.pixel_of(axial_view, marker);
    EXPECT_GT(slice.pixelColor(at).lightness(),
              slice.pixelColor(slice.width() - at.x(), at.y()).lightness() + 20);
    return at.x() > slice.width() / 2;
  };
  EXPECT_TRUE(marker_is_right());
  user.action("Patient's left on the left")->trigger();
  EXPECT_FALSE(marker_is_right());
}

}  // namespace
}  // namespace voxscope::testing
