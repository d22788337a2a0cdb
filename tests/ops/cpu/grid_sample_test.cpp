#include <algorithm>

#include "operator_support.h"

namespace voxscope::testing {
namespace {

using enum GridMode;
using enum GridPadding;

Tensor sampled(const GridSample& call) {
  return result_of(call, &GridSample::out, call.input.dtype());
}

// Along the row 10, 20, 30, 40.
Values along_w(const Values& places, GridMode mode, GridPadding padding, bool align = false) {
  Values grid;
  for (const double x : places) grid.append_range(Values{x, 0, 0});
  return sampled({floats({1, 1, 1, 1, 4}, {10, 20, 30, 40}), floats({1, 1, 1, std::ssize(places), 3}, grid),
                  mode, padding, align})
      .values();
}

TEST(GridSample, PadsBeyondTheEnds) {
  // The indices -1.5, -0.5, 1.25, 4 and 8.5.
  const Values places{-1.5, -1, -0.125, 1.25, 3.5};
  EXPECT_THAT(along_w(places, linear, zeros), ElementsAre(0, 5, 22.5, 0, 0));
  EXPECT_THAT(along_w(places, linear, border), ElementsAre(10, 10, 22.5, 40, 40));
  EXPECT_THAT(along_w(places, linear, reflection), ElementsAre(15, 10, 22.5, 40, 15));
  EXPECT_THAT(along_w({-1.5, -1, 1, 1.5}, linear, reflection, true), ElementsAre(17.5, 10, 40, 32.5));
}

TEST(GridSample, TakesTheEvenIndexOfATieAndZeroForNoPosition) {
  EXPECT_THAT(along_w({-1, -0.5, 0, 0.5, 1}, nearest, zeros), ElementsAre(10, 10, 30, 30, 0));
  EXPECT_THAT(along_w({nan, infinity, -infinity}, linear, border), ElementsAre(0, 0, 0));
}

// Counting makes a volume that is linear in each index, so linear sampling has a closed form.
TEST(GridSample, FollowsARampWithAnyStridesAndLayout) {
  for_each_trial(40, [](Random& random) {
    const Shape shape{2, pick(random, 1, 3), pick(random, 1, 4), pick(random, 1, 5),
                      pick_from(random, awkward_lengths)};
    const Index points = 2 * 3 * 5;
    const bool align = coin(random);
    Values grid(2 * points * 3);
    for (double& place : grid) place = static_cast<double>(pick(random, -80, 80)) / 64;
    Values expected;
    for (Index volume = 0; volume < 2 * shape[1]; ++volume) {
      for (Index point = 0; point < points; ++point) {
        auto value = static_cast<double>(volume);
        for (int axis = 2; axis < 5; ++axis) {
          const auto size = static_cast<double>(shape[axis]);
          const double share = (grid[3 * (volume / shape[1] * points + point) + 4 - axis] + 1) / 2;
          value = value * size + std::clamp(align ? share * (size - 1) : share * size - 0.5, 0.0, size - 1);
        }
        expected.push_back(value);
      }
    }
    GridSample call{any_strides(random, counting(shape, 0)),
                    any_strides(random, floats({2, 2, 3, 5, 3}, grid)), linear, border, align};
    EXPECT_TRUE(matches(sampled(call), expected));
    call.input = call.input.permute({0, 2, 3, 4, 1});
    call.layouts = {Layout::ndhwc};
    EXPECT_TRUE(matches(sampled(call).permute({0, 4, 1, 2, 3}), expected));
  });
}

TEST(GridSample, RefusesAGridOfAnotherBatchOrWithoutThreeCoordinates) {
  for (const Shape& grid : {Shape{2, 1, 1, 1, 3}, Shape{1, 1, 1, 1, 2}}) {
    EXPECT_THAT(error_of([&] { sampled({counting({1, 1, 2, 2, 2}), counting(grid)}); }),
                HasSubstr("(N, D, H, W, 3)"));
  }
}

}  // namespace
}  // namespace voxscope::testing
