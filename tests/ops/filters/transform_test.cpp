#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/resample/folds.h"
#include "tests/filter_support/filters.h"
#include "tests/reference/itk_resample.h"

namespace voxscope::testing {
namespace {

using Links = std::vector<TransformLink>;

Value chain(const Links& links) {
  Transforms transforms;
  for (const TransformLink& link : links)
    transforms.push_back(
        {.path = "link", .registration = std::make_shared<Registration>(with_folds({{link}}, {}))});
  return transforms;
}

TransformLink field_on(const Grid& grid, const std::function<Vec3(const Vec3&)>& displacement) {
  const auto [width, height, depth] = grid.size;
  Values values;
  for (Index i = 0, count = width * height * depth; i < 3 * count; ++i) {
    const Index3 voxel{i % width, i / width % height, i / width / height % depth};
    values.push_back(displacement(grid.geometry.to_world(to_vec3(voxel)))[i / count]);
  }
  Image field = image_of(Tensor::of(DType::float32, {1, 3, depth, height, width}, values));
  field.info.geometry = grid.geometry;
  return {.field = array_source(field)};
}

Vec3 waves(const Vec3& at) {
  return {1.3 * std::sin(at[1] / 5), 1.1 * std::cos(at[2] / 6), 0.9 * std::sin(at[0] / 4)};
}

// Near the identity, about the middle of `image`.
TransformLink random_affine(Random& random, const ImageInfo& image) {
  Geometry affine;
  for (Vec3& axis : affine.axes) {
    for (double& entry : axis) entry += uniform(random, -0.15, 0.15);
  }
  affine.origin =
      centre_of(image) - affine.to_world(centre_of(image)) + Vec3{uniform(random, -2, 2), 0.7, -0.4};
  return {affine};
}

Image oblique(Image image) {
  image.info.geometry = oblique_geometry();
  image.info.oriented = true;
  return image;
}

// Affines and fields, on the output's grid and on another, in every order.
Links random_chain(Random& random, const ImageInfo& image, int trial) {
  const Grid coarse{{8, 7, 5}, image.geometry.sampled({0.3, 1.1, 0.2}, {2.7, 2.1, 1.9})};
  Links links{field_on(image.grid(), waves), random_affine(random, image), field_on(coarse, waves),
              random_affine(random, image)};
  std::ranges::rotate(links, links.begin() + trial % 4);
  links.resize(1 + trial / 4 % 4);
  return links;
}

TEST(Transform, ChainsAgreeWithItk) {
  for_each_instruction_set([] {
    Random random(50);
    for (int trial = 0; trial < 32; ++trial) {
      const bool linear = trial < 16;
      const Image image = oblique(image_of(random_tensor(random, DType::int16, {1, 1, 9, 14, 21})));
      const Links links = random_chain(random, image.info, trial);
      const Image ours = filtered("resample", image,
                                  {{"transform", chain(links)},
                                   {"method", linear ? "linear" : "nearest"},
                                   {"antialias", false},
                                   {"fill", -500.0}});
      const Tensor theirs =
          resample_with_itk(image, ours.info, linear ? ItkMethod::linear : ItkMethod::nearest, -500, links);
      ASSERT_TRUE(near(ours.voxels.values(), theirs.values(), 1e-3))
          << instruction_set() << ", trial " << trial;
    }
  });
}

TEST(Transform, ASplineAgreesWithItksWhereTheEdgesAreEmpty) {
  Random random(51);
  const Image image = image_of(Tensor(DType::float32, {1, 1, 30, 32, 34}));
  fill_with(image.voxels, 0);
  const Region middle{{{0, 1}, {0, 1}, {11, 19}, {11, 21}, {11, 23}}};
  copy(random_tensor(random, DType::float32, shape_of(middle)), image.voxels.crop(middle));
  const Links links{field_on(image.info.grid(), waves), random_affine(random, image.info)};
  const Image ours =
      filtered("resample", image, {{"transform", chain(links)}, {"method", "bspline"}, {"antialias", false}});
  EXPECT_TRUE(near(ours.voxels.values(),
                   resample_with_itk(image, ours.info, ItkMethod::bspline, 0, links).values(), 1e-3));
}

TEST(Transform, EveryMethodGivesTheSameBitsInAnyTiling) {
  Random random(52);
  for (const char* method : {"nearest", "linear", "cubic", "bspline", "lanczos", "vote"}) {
    const Image image = as_labels(oblique(image_of(random_tensor(random, DType::uint8, {2, 1, 9, 14, 21}))));
    // The last scatters neighbours over the whole input.
    const auto noise = [&](const Vec3&) {
      return Vec3{uniform(random, -9, 9), uniform(random, -9, 9), uniform(random, -9, 9)};
    };
    for (const Links& links :
         {random_chain(random, image.info, 12), Links{field_on(image.info.grid(), noise)}}) {
      const Given settings{{"transform", chain(links)}, {"method", method}, {"scale", Numbers{0.7, 1, 1.2}}};
      ASSERT_TRUE(same_in_any_tiling(random, *set_up("resample", image, settings).image)) << method;
    }
  }
}

TEST(Transform, AnAffineAndItsInverseCostNoBlur) {
  Random random(53);
  const Image image = oblique(image_of(random_tensor(random, DType::float32, {1, 1, 9, 14, 21})));
  const TransformLink there = random_affine(random, image.info);
  const Value both = chain({there, inverted({{there}}).links[0]});
  EXPECT_TRUE(same_bits(filtered("resample", image, {{"transform", both}}).voxels, image.voxels));
}

TEST(Transform, AFieldThatShrinksIsAntiAliased) {
  Values stripes;
  for (int i = 0; i < 60 * 4; ++i) stripes.push_back(100 * (i % 2));
  const Image image = image_of(Tensor::of(DType::float32, {1, 1, 2, 2, 60}, stripes));
  const TransformLink fourfold =
      field_on(image.info.grid(), [](const Vec3& at) { return Vec3{3 * at[0], 0, 0}; });
  const Values values = filtered("resample", image, {{"transform", chain({fourfold})}}).voxels.values();
  EXPECT_TRUE(near(Values(values.begin() + 2, values.begin() + 12), Values(10, 50), 1e-3));
}

TEST(Transform, FoldsAreFoundAndNanIsRefused) {
  const Image image = image_of(Tensor::of(DType::float32, {1, 1, 2, 3, 20}, Values(120, 1)));
  // The slope is -3 between x = 8 and x = 12, so central differences give 1 - 3 at 9, 10 and 11, and 1 - 1.5
  // beside.
  const TransformLink crease = field_on(
      image.info.grid(), [](const Vec3& at) { return Vec3{-3 * std::clamp(at[0] - 10, -2.0, 2.0), 0, 0}; });
  const Outcome outcome = set_up("resample", image, {{"transform", chain({crease})}});
  const Folds& folds = outcome.motion->folds.at(0).folds;
  EXPECT_EQ(folds.voxels, 5 * 6);
  EXPECT_EQ(folds.worst, -2);
  EXPECT_TRUE(near(folds.low, {8, 0, 0}, 0) && near(folds.high, {12, 2, 1}, 0));
  EXPECT_THAT(texts_of(outcome.notices), ElementsAre(HasSubstr("worst at voxel 9,0,0")));

  const auto hole = [](const Vec3& at) { return Vec3{0, at[0] == 19 && at[2] == 1 ? NAN : 0, 0}; };
  EXPECT_THAT(error_of([&] { chain({field_on(image.info.grid(), hole)}); }), HasSubstr("NaN"));
}

TEST(Transform, OneThatSendsEverythingOutsideIsSaid) {
  const Image image = image_of(Tensor::of(DType::float32, {1, 1, 2, 2, 2}, Values(8, 1)));
  const TransformLink far = field_on(image.info.grid(), [](const Vec3&) { return Vec3{0, 90, 0}; });
  for (const TransformLink& link : {far, TransformLink{{.origin = {0, 90, 0}}}})
    EXPECT_THAT(texts_of(set_up("resample", image, {{"transform", chain({link})}}).notices),
                ElementsAre(HasSubstr("outside")));
}

TEST(Transform, GradientsTurnWithTheAnatomyAndVectorsAreRefused) {
  Image series = image_of(Tensor::of(DType::float32, {2, 1, 2, 2, 2}, Values(16, 1)));
  series.info.meaning.gradients = {{0, {}}, {1000, {0, 1, 0}}};
  // The output's x is the input's y, and is stretched.
  const Value quarter = chain({{{.axes = {{{0, 2, 0}, {-1, 0, 0}, {0, 0, 1}}}}}});
  const Meaning turned = set_up("resample", series, {{"transform", quarter}}).image->info().meaning;
  EXPECT_TRUE(near(turned.gradients[0].direction, {}, 0));
  EXPECT_TRUE(near(turned.gradients[1].direction, {1, 0, 0}, 1e-12));
  EXPECT_THAT(error_of([&] {
                set_up("resample", series, {{"transform", chain({field_on(series.info.grid(), waves)})}});
              }),
              HasSubstr("diffusion gradients"));

  Image vectors = image_of(Tensor::of(DType::float32, {1, 3, 2, 2, 2}, Values(24, 1)));
  vectors.info.meaning.components = Components::vector;
  const auto refusal = [&] {
    return error_of([&] { set_up("resample", vectors, {{"transform", quarter}}); });
  };
  EXPECT_THAT(refusal(), HasSubstr("--kind image"));
  vectors.info.state_kind(Kind::image);
  EXPECT_EQ(refusal(), "no error");
}

}  // namespace
}  // namespace voxscope::testing
