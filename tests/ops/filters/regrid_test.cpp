#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/cpu/cpu_backend.h"
#include "tests/filter_support/filters.h"
#include "tests/reference/itk_resample.h"

namespace voxscope::testing {
namespace {

using ::testing::Each;

Value grid_like(const Index3& size, const Geometry& geometry) {
  Image reference = image_of(Tensor(DType::uint8, {1, 1, size[2], size[1], size[0]}));
  reference.info.geometry = geometry;
  return ImageArgument{"reference", array_source(reference)};
}

// Parallel to `input` in any order and direction, or else at any angle and sheared; partly outside it.
Value random_grid(Random& random, const ImageInfo& input, bool parallel) {
  ImageInfo grid{.size = {pick(random, 1, 40), pick(random, 1, 20), pick(random, 1, 12)},
                 .geometry = input.geometry};
  std::ranges::shuffle(grid.geometry.axes, random);
  for (Vec3& axis : grid.geometry.axes) {
    axis = (uniform(random, 0.4, 1.9) * (pick(random, 0, 1) == 0 ? 1 : -1)) * axis;
    if (!parallel)
      axis = axis + Vec3{uniform(random, -0.2, 0.2), uniform(random, -0.2, 0.2), uniform(random, -0.2, 0.2)};
  }
  grid.geometry.origin =
      grid.geometry.origin + centre_of(input) - centre_of(grid) + Vec3{0.37, uniform(random, -3, 3), 1.1};
  return grid_like(grid.size, grid.geometry);
}

Image oblique_noise(Random& random, DType dtype, Index channels = 1) {
  Image image = image_of(random_tensor(random, dtype, {1, channels, 9, 14, 21}));
  image.info.geometry = oblique_geometry();
  return image;
}

TEST(Like, AgreesWithItkOnAnyGrid) {
  for_each_instruction_set([] {
    Random random(20);
    for (int trial = 0; trial < 40; ++trial) {
      const Image image = oblique_noise(random, pick_from(random, number_dtypes()));
      const bool linear = trial % 4 < 2;
      const Image ours = filtered("resample", image,
                                  {{"like", random_grid(random, image.info, trial % 2 == 0)},
                                   {"method", linear ? "linear" : "nearest"},
                                   {"antialias", false},
                                   {"fill", -500.0}});
      const Tensor theirs =
          resample_with_itk(image, ours.info, linear ? ItkMethod::linear : ItkMethod::nearest, -500);
      ASSERT_TRUE(near(ours.voxels.values(), theirs.values(), 1e-3))
          << instruction_set() << ", trial " << trial;
    }
  });
}

TEST(Like, AMirroredAndTransposedGridMovesVoxelsWithoutTouchingThem) {
  const Image image = image_of(Tensor::of(DType::float32, {1, 1, 1, 2, 3}, {1, 2, NAN, 4, 5, 6}));
  const Geometry turned{.axes = {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}}, .origin = {2.00001, 0, 0}};
  EXPECT_TRUE(near(
      filtered("resample", image, {{"like", grid_like({2, 4, 1}, turned)}, {"fill", 9.0}}).voxels.values(),
      {NAN, 6, 2, 5, 1, 4, 9, 9}, 0));
}

TEST(Like, EveryMethodGivesTheSameBitsInAnyTiling) {
  Random random(21);
  for (const char* method : {"nearest", "linear", "cubic", "bspline", "lanczos", "vote"}) {
    for (int trial = 0; trial < 8; ++trial) {
      const Image image = as_labels(oblique_noise(random, pick_from(random, number_dtypes()), 2));
      const Given settings{
          {"like", random_grid(random, image.info, trial % 2 == 0)}, {"method", method}, {"fill", 3.0}};
      ASSERT_TRUE(same_in_any_tiling(random, *set_up("resample", image, settings).image))
          << method << ", trial " << trial;
    }
  }
}

TEST(Like, TheAffineKernelsAgreeWithTheSeparableOnes) {
  Random random(22);
  const Image image = random_labels(random, {20, 16, 12}, 9, DType::int16);
  const Geometry parallel = Geometry{}.sampled({2.137, 2.219, 2.353}, {0.613, 0.707, 0.811});
  // Slanted just enough to leave the separable path, with the first slice still in place.
  Geometry slanted = parallel;
  slanted.axes[2][0] = 0.01;
  for (const char* method : {"cubic", "bspline", "lanczos", "vote"}) {
    const auto first_slice = [&](const Geometry& grid) {
      return filtered("resample", image, {{"like", grid_like({30, 20, 2}, grid)}, {"method", method}})
          .voxels.slice(z_axis, {0, 1})
          .values();
    };
    EXPECT_TRUE(near(first_slice(slanted), first_slice(parallel), 1e-4)) << method;
  }
}

TEST(Like, ShrinkingOntoARotatedGridIsAntiAliased) {
  Values stripes;
  for (int i = 0; i < 60 * 60; ++i) stripes.push_back(100 * (i % 2));
  const Geometry coarse{.axes = {{{3.2, 2.4, 0}, {-2.4, 3.2, 0}, {0, 0, 1}}}, .origin = {28, 14, 0}};
  const Image result = filtered("resample", image_of(Tensor::of(DType::float32, {1, 1, 1, 60, 60}, stripes)),
                                {{"like", grid_like({6, 6, 1}, coarse)}});
  EXPECT_TRUE(near(result.voxels.values(), Values(36, 50), 1e-3));
}

TEST(Like, AThickSingleSliceIsSampledAndNotSaidToBeAntiAliased) {
  const Image column = image_of(Tensor::of(DType::float32, {1, 1, 5, 1, 1}, {0, 0, 9, 0, 0}));
  const Outcome slice =
      set_up("resample", column, {{"like", grid_like({1, 1, 1}, Geometry{}.sampled({0, 0, 2}, {1, 1, 5}))}});
  EXPECT_THAT(materialize(*slice.image).voxels.values(), ElementsAre(9));
  EXPECT_EQ(slice.method, "linear");
}

TEST(Like, AFillThatDoesNotFitAndAGridElsewhereAreSaid) {
  const Image labels = as_labels(row_image({1, 2}, DType::uint8));
  const Value elsewhere = grid_like({2, 1, 1}, {.origin = {50, 0, 0}});
  EXPECT_THAT(error_of([&] { set_up("resample", labels, {{"like", elsewhere}, {"fill", -1.0}}); }),
              HasSubstr("uint8 cannot hold"));
  const Outcome outcome = set_up("resample", labels, {{"like", elsewhere}, {"fill", 7.0}});
  EXPECT_THAT(texts_of(outcome.notices), ElementsAre(HasSubstr("do not overlap")));
  EXPECT_THAT(materialize(*outcome.image).voxels.values(), Each(7));
}

TEST(Straighten, TheGridFollowsThePatientAndHoldsEveryVoxel) {
  Random random(23);
  Image image = oblique_noise(random, DType::float32);
  image.info.oriented = true;
  const Image straight = filtered("resample", image, {{"straighten", true}, {"antialias", false}});
  for (const double cosine : straight.info.geometry.direction())
    EXPECT_TRUE(cosine == 0 || std::abs(cosine) == 1);
  EXPECT_TRUE(near(straight.info.geometry.spacing(), image.info.geometry.spacing(), 1e-12));
  EXPECT_GT(shared_volume(image.info, straight.info), 0.995 * volume_of(image.info));
  EXPECT_TRUE(near(straight.voxels.values(),
                   resample_with_itk(image, straight.info, ItkMethod::linear).values(), 1e-3));
  EXPECT_TRUE(same_bits(filtered("resample", straight, {{"straighten", true}}).voxels, straight.voxels));
}

TEST(Cubic, HasKeysWeightsAndReproducesAParabola) {
  const Given halves{{"spacing", Numbers{0.5}}, {"anchor", "first-voxel"}, {"method", "cubic"}};
  EXPECT_TRUE(near(filtered("resample", row_image({0, 0, 16, 0, 0}), halves).voxels.values(),
                   {0, -1, 0, 9, 16, 9, 0, -1, 0, 0}, 1e-6));
  const Values parabola = filtered("resample", row_image({0, 1, 4, 9, 16, 25}), halves).voxels.values();
  for (int i = 2; i <= 8; ++i) EXPECT_NEAR(parabola[i], i * i / 4.0, 1e-5);
  // The edge voxel stands in for those beyond it: (9 * 16 - 16 + 9 * 0 - 0) / 16.
  EXPECT_NEAR(filtered("resample", row_image({16, 0, 0, 0}), halves).voxels.values()[1], 8, 1e-6);
}

TEST(Cubic, NanReachesNoSampleThatLiesOnAnotherVoxel) {
  for (const int axis : {x_axis, y_axis, z_axis}) {
    Shape shape(image_rank, 1);
    shape[axis] = 5;
    const Image line = image_of(Tensor::of(DType::float32, shape, {1, 2, NAN, 4, 5}));
    // Halfway, the weights are -1, 9, 9 and -1 sixteenths. Beside the NaN, 7 of the 16 are left: too few.
    EXPECT_TRUE(near(filtered("resample", line,
                              {{"spacing", Numbers{0.5}}, {"anchor", "first-voxel"}, {"method", "cubic"}})
                         .voxels.values(),
                     {1, (-1 + 9 + 18) / 17.0, 2, NAN, NAN, NAN, 4, (36 + 45 - 5) / 17.0, 5, 5.0625}, 1e-6))
        << axis;
  }
}

TEST(Vote, TheHeaviestLabelWinsAndTiesFavourNoDirection) {
  const auto voted = [](const Values& labels, double size) {
    return filtered("resample", as_labels(row_image(labels, DType::int16)),
                    {{"size", Numbers{size}}, {"method", "vote"}})
        .voxels.values();
  };
  EXPECT_THAT(voted({1, 5}, 4), ElementsAre(1, 1, 5, 5));
  EXPECT_THAT(voted({7, 3, 7, 7, 7, 7}, 2), ElementsAre(7, 7));
  EXPECT_THAT(voted({-2, 5}, 1), ElementsAre(-2));
  EXPECT_THAT(voted({5, -2}, 1), ElementsAre(-2));
}

TEST(Crop, KeepsTheBoxInItsPlace) {
  Random random(24);
  const Image image = oblique_noise(random, DType::int16, 2);
  const Given box{{"start", Numbers{3, 2, 1}}, {"size", Numbers{5, 12, 4}}};
  const Image cropped = filtered("crop", image, box);
  EXPECT_TRUE(same_bits(cropped.voxels, image.voxels.crop({{{0, 1}, {0, 2}, {1, 5}, {2, 14}, {3, 8}}})));
  EXPECT_TRUE(
      near(cropped.info.geometry.to_world({1, 1, 1}), image.info.geometry.to_world({4, 3, 2}), 1e-12));
  EXPECT_TRUE(same_in_any_tiling(random, *set_up("crop", image, box).image));
  EXPECT_THAT(error_of([&] { set_up("crop", image, {{"start", Numbers{4}}, {"size", Numbers{6}}}); }),
              AllOf(HasSubstr("along z"), HasSubstr("1 to 5")));
}

}  // namespace
}  // namespace voxscope::testing
