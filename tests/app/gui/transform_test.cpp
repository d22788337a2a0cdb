#include "window_fixture.h"

namespace voxscope::testing {
namespace {

TEST_F(Workbench, ADroppedTransformMovesTheLayerAndCanBeInvertedAndRemoved) {
  const auto brightness_at = [&](const Vec3& world) {
    user.wait_until_idle();
    return colour_at(axial_view, world).lightness();
  };
  user.drop({put("head.nii", head())});
  user.session().move_cursor(marker);
  const int bright = brightness_at(marker);
  const Vec3 step{0, 30, 0};
  ASSERT_GT(bright, brightness_at(marker + step) + 20);

  // In RAS, so the output is sampled 30 mm further forward, and the anatomy goes back.
  user.answer({Driver::with_button("greedy or c3d (RAS)")});
  user.drop({folder.write("shift.mat", "1 0 0 0\n0 1 0 30\n0 0 1 0\n0 0 0 1\n")});
  EXPECT_NEAR(brightness_at(marker + step), bright, 3);
  EXPECT_EQ(said("transform name"), "shift.mat");
  user.click("Invert transform");
  EXPECT_NEAR(brightness_at(marker - step), bright, 3);
  user.click("Remove transform");
  EXPECT_NEAR(brightness_at(marker), bright, 3);
}

}  // namespace
}  // namespace voxscope::testing
