#include <algorithm>
#include <cmath>

#include "core/data/axis_order.h"
#include "core/data/field_of_view.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

AxisOrder random_order(Random& random) {
  AxisOrder order;
  std::ranges::shuffle(order.axes, random);
  for (bool& mirrored : order.mirrored) mirrored = pick(random, 0, 1) == 1;
  return order;
}

// With the rounding of a header's float32.
Image stored_as(const Image& image, const AxisOrder& order) {
  Image stored = materialize(*reordered(array_source(image), order));
  Geometry& geometry = stored.info.geometry;
  for (Vec3* v : {geometry.axes.data(), &geometry.axes[1], &geometry.axes[2], &geometry.origin}) {
    for (double& part : *v) part = static_cast<float>(part);
  }
  return stored;
}

TEST(StorageOrder, ReorderingMovesNoVoxel) {
  Random random(1);
  Image image = image_of(random_tensor(random, DType::float32, {1, 1, 3, 4, 5}));
  image.info.geometry = oblique_geometry();
  const Values before = image.voxels.values();
  for (int trial = 0; trial < 20; ++trial) {
    const SourcePtr source = reordered(array_source(image), random_order(random));
    EXPECT_TRUE(same_in_any_tiling(random, *source));
    const auto [size, geometry] = source->info().grid();
    for (Index i = 0; const double value : materialize(*source).voxels.values()) {
      const Vec3 at = image.info.geometry.to_index(
          geometry.to_world(to_vec3({i % size[0], i / size[0] % size[1], i / size[0] / size[1]})));
      ASSERT_EQ(value, before.at(std::lround(at[0] + 5 * at[1] + 20 * at[2])));
      ++i;
    }
  }
}

TEST(StorageOrder, FlippingAndSwappingAxesCommutesWithResampling) {
  Random random(2);
  for (int trial = 0; trial < 120; ++trial) {
    Image labels = random_labels(random, {12, 9, 8}, 9, DType::uint8);
    labels.info.oriented = true;
    labels.info.geometry = trial % 2 == 0 ? oblique_geometry() : Geometry{.origin = {-90.1, 126.3, -72.7}};
    for (Vec3& axis : labels.info.geometry.axes) axis = 0.7 * normalized(axis);
    // Halved, so that every sample is a tie; or halved along z, and turned about it.
    ImageInfo grid = labels.info;
    grid.geometry = grid.geometry.sampled({0.5, 0.5, 0.5}, {2, 2, 2});
    if (trial % 3 == 2)
      grid.geometry = compose(labels.info.geometry,
                              {{{{0.83, 0.51, 0}, {-0.51, 0.83, 0}, {0, 0, 2}}}, {3.123, -1.077, 0.5}});
    Given settings{{"method", pick_from<std::string>(random, {"nearest", "nearest", "vote", "linear"})}};
    settings[trial % 3 == 0 ? "spacing" : "like"] =
        trial % 3 == 0 ? Value{Numbers{1.4}} : ImageArgument{"grid", computed_source(grid, {})};
    const Image expected = filtered("resample", stored_as(labels, {}), settings);
    const SourcePtr other = set_up("resample", stored_as(labels, random_order(random)), settings).image;
    const std::optional<AxisOrder> back = order_onto(other->info(), expected.info);
    ASSERT_TRUE(back) << trial;
    EXPECT_TRUE(near(materialize(*reordered(other, *back)).voxels.values(), expected.voxels.values(), 0.01))
        << trial;
  }
}

TEST(StorageOrder, ATieGoesToTheRightFrontAndTop) {
  Image cube = as_labels(image_of(Tensor::of(DType::uint8, {1, 1, 2, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7})));
  EXPECT_THAT(filtered("resample", cube, {{"size", Numbers{1}}}).voxels.values(), ElementsAre(7));
  cube.info.oriented = true;  // LPS
  EXPECT_THAT(filtered("resample", cube, {{"size", Numbers{1}}}).voxels.values(), ElementsAre(4));
}

TEST(StorageOrder, ASecondImageMayBeInAnyOrder) {
  Random random(3);
  Image scan = image_of(random_tensor(random, DType::uint8, {1, 1, 5, 6, 7}));
  Image labels = random_labels(random, scan.info.size, 4, DType::uint8);
  scan.info.geometry = labels.info.geometry = oblique_geometry();
  const auto argument = [](const Image& image) { return ImageArgument{"other", array_source(image)}; };
  const Table expected = *set_up("stats", scan, {{"labels", argument(labels)}}).table;
  for (int trial = 0; trial < 10; ++trial) {
    const AxisOrder order = random_order(random);
    EXPECT_EQ(set_up("stats", scan, {{"labels", argument(stored_as(labels, order))}}).table->rows,
              expected.rows);
    EXPECT_TRUE(near(filtered("divergence", scan, {{"q", argument(stored_as(scan, order))}}).voxels.values(),
                     Values(210), 1e-12));
  }
}

}  // namespace
}  // namespace voxscope::testing
