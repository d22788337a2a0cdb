#include <algorithm>
#include <cmath>

#include "core/pipeline/stencil.h"
#include "ops/cpu/cpu_backend.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

using ::testing::Each;

Values resized(const Values& row, double size, const std::string& method) {
  return filtered("resample", row_image(row), {{"size", Numbers{size}}, {"method", method}}).voxels.values();
}

Value turned_grid(const Index3& size, double step) {
  ImageInfo grid{.size = size};
  grid.geometry = {.axes = {step * Vec3{0.96, 0.28, 0}, step * Vec3{-0.28, 0.96, 0}, step * Vec3{0.05, 0, 1}},
                   .origin = {3.1, -1.2, 0.3}};
  return ImageArgument{"grid", computed_source(grid, {})};
}

// scipy.ndimage.zoom(row, 1.5, order=3, mode="nearest", grid_mode=True)
TEST(Spline, AgreesWithScipyOutToTheEdges) {
  EXPECT_TRUE(near(resized({3, 9, 1, 7, 2, 8, 0, 5}, 12, "bspline"),
                   {2.3262996, 7.0178972, 8.1286675, 1.653601, 3.765936, 6.7070493, 2.3009665, 5.2052071,
                    7.3811341, 0.9488184, 1.481964, 5.5964201},
                   3e-6));
}

// Image.fromarray(row).resize((size, 1), Image.LANCZOS)
TEST(Lanczos, AgreesWithPillow) {
  const Values row{3, 9, 1, 7, 2, 8, 0, 5, 4, 6, 9, 2};
  EXPECT_TRUE(near(resized(row, 5, "lanczos"), {5.081801, 4.629442, 3.666291, 4.733686, 5.957077}, 3e-6));
  const Values enlarged = resized(row, 18, "lanczos");
  EXPECT_TRUE(near(Values(enlarged.begin() + 5, enlarged.begin() + 13),
                   {6.775039, 2.224961, 5.309783, 7.376875, 0.855174, 1.622283, 5.402679, 4.265337}, 3e-6));
}

TEST(LongKernels, KeepFlatFlatAndTheirBitsInAnyTiling) {
  Random random(40);
  for (const char* method : {"cubic", "bspline", "lanczos"}) {
    const std::vector<Given> grids{{{"scale", Numbers{1.3}}},
                                   {{"scale", Numbers{0.7, 0.8, 1.6}}},
                                   {{"spacing", Numbers{2}}, {"anchor", "first-voxel"}},
                                   {{"like", turned_grid({30, 30, 12}, 0.9)}, {"fill", 0.1}},
                                   {{"like", turned_grid({20, 20, 8}, 1.7)}, {"fill", 0.1}}};
    for (Given settings : grids) {
      settings["method"] = method;
      const DType dtype = pick_from<DType>(random, {DType::float32, DType::float64});
      const Image image = image_of(random_tensor(random, dtype, {1, 2, 18, 40, 37}));
      ASSERT_TRUE(same_in_any_tiling(random, *set_up("resample", image, settings).image)) << method;
      fill_with(image.voxels, 0.1);
      ASSERT_THAT(filtered("resample", image, settings).voxels.values(), Each(image.voxels.values()[0]))
          << method;
    }
  }
}

TEST(LongKernels, WeighVoxelsAsTheirExplanationsSay) {
  for_each_instruction_set([] {
    Random random(41);
    const Image image = image_of(random_tensor(random, DType::float32, {1, 1, 7, 12, 13}));
    const Values values = image.voxels.values();
    for (int trial = 0; trial < 16; ++trial) {
      const std::string method = std::array{"linear", "cubic", "bspline", "lanczos"}[trial % 4];
      const Outcome outcome = set_up(
          "resample", image,
          {{"like", turned_grid({9, 9, 5}, trial < 8 ? 0.8 : 1.4)}, {"method", method}, {"fill", 0.0}});
      const Index3 voxel{pick(random, 0, 8), pick(random, 0, 8), pick(random, 0, 4)};
      double sum = 0;
      if (const std::optional<Footprint> taps = outcome.stencil().footprint(voxel)) {
        const auto weight = [&](int axis, Index at) {
          const AxisRun& run = (*taps)[axis];
          return at >= run.first && at < run.span().end ? run.weights[at - run.first] : 0;
        };
        for (Index i = 0; i < std::ssize(values); ++i)
          sum += values[i] * weight(0, i % 13) * weight(1, i / 13 % 12) * weight(2, i / 156);
      }
      EXPECT_NEAR(materialize(*outcome.image).voxels.values()[(voxel[2] * 9 + voxel[1]) * 9 + voxel[0]], sum,
                  2e-4)
          << method << " with " << instruction_set();
    }
  });
}

TEST(LongKernels, OneVoxelWithoutDataTakesOnlyItsOwnPlace) {
  const Image image = image_of(Tensor(DType::float32, {1, 1, 9, 20, 20}));
  fill_with(image.voxels, 5);
  fill_with(image.voxels.crop({{{0, 1}, {0, 1}, {4, 5}, {10, 11}, {10, 11}}}), NAN);
  for (const char* method : {"bspline", "lanczos"}) {
    for (Given settings :
         {Given{{"scale", Numbers{2}}}, Given{{"like", turned_grid({40, 40, 18}, 0.5)}, {"fill", 5.0}}}) {
      settings["method"] = method;
      Values values = filtered("resample", image, settings).voxels.values();
      const auto missing = std::erase_if(values, [](double value) { return std::isnan(value); });
      EXPECT_TRUE(missing >= 1 && missing <= 12) << method << ": " << missing;
      EXPECT_TRUE(near(values, Values(values.size(), 5), 1e-5)) << method;
    }
  }
}

TEST(Keep, LeavesAnAxisAsItIs) {
  Random random(42);
  Image image = image_of(random_tensor(random, DType::float32, {1, 1, 5, 6, 8}));
  image.info.geometry = Geometry{}.sampled({}, {2, 2, 2.37});
  const Image kept = filtered("resample", image, {{"spacing", Numbers{1, 1, keep_axis}}});
  EXPECT_THAT(kept.info.size, ElementsAre(16, 12, 5));
  EXPECT_EQ(kept.info.geometry.axes[2], image.info.geometry.axes[2]);
  EXPECT_TRUE(same_bits(kept.voxels, filtered("resample", image, {{"spacing", Numbers{1, 1, 2.37}}}).voxels));
}

TEST(Argmax, TakesTheFirstLargestAndNeverNan) {
  for (const Shape& shape : {Shape{1, 3, 1, 1, 5}, Shape{3, 1, 1, 1, 5}}) {
    const Values scores{1, 7, NAN, NAN, NAN, 2, 7, -INFINITY, NAN, 3, 3, 6, NAN, NAN, INFINITY};
    const Image labels = filtered("argmax", image_of(Tensor::of(DType::float32, shape, scores)), {});
    EXPECT_THAT(labels.voxels.values(), ElementsAre(2, 0, 1, 0, 2));
    EXPECT_EQ(labels.info.kind, Kind::labels);
    EXPECT_EQ(labels.info.dtype, DType::uint8);
  }
  EXPECT_THAT(error_of([] { set_up("argmax", row_image({1, 2}), {}); }), HasSubstr("no classes"));
}

TEST(Argmax, FindsTheLargestOfManyClassesInAnyTiling) {
  Random random(43);
  const Image scores = image_of(random_tensor(random, DType::float64, {2, 300, 2, 3, 9}));
  const Values values = scores.voxels.permute({0, 2, 3, 4, 1}).values();
  Values expected;
  for (auto voxel = values.begin(); voxel != values.end(); voxel += 300)
    expected.push_back(static_cast<double>(std::max_element(voxel, voxel + 300) - voxel));
  EXPECT_EQ(filtered("argmax", scores, {}).voxels.values(), expected);
  EXPECT_TRUE(same_in_any_tiling(random, *set_up("argmax", scores, {}).image));
}

}  // namespace
}  // namespace voxscope::testing
