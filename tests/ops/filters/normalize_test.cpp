#include <cmath>

#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

TEST(Normalize, ClipsToPercentilesAndThenStandardises) {
  // The quartiles of the five finite values are 2 and 8, which leaves 2, 2, 5, 8, 8: mean 5, variance 7.2.
  const Image row = row_image({-50, 2, 5, NAN, 8, 900});
  Given quartiles{{"low", 25.0}, {"high", 75.0}};
  const double z = 3 / std::sqrt(7.2);
  EXPECT_TRUE(near(filtered("normalize", row, quartiles).voxels.values(), {-z, -z, 0, NAN, z, z}, 1e-6));
  quartiles["zscore"] = false;
  EXPECT_TRUE(near(filtered("normalize", row, quartiles).voxels.values(), {2, 2, 5, NAN, 8, 8}, 0));
  EXPECT_THAT(error_of([&] { set_up("normalize", row, {{"low", 60.0}, {"high", 40.0}}); }),
              HasSubstr("0 to 40"));
}

TEST(Normalize, ChannelsAreScaledApartAndAFlatOneBecomesZero) {
  const Image channels = image_of(Tensor::of(DType::int16, {1, 3, 1, 1, 2}, {1, 3, 500, 100, 7, 7}));
  EXPECT_TRUE(near(filtered("normalize", channels, {}).voxels.values(), {-1, 1, 1, -1, 0, 0}, 1e-6));
  Random random(40);
  EXPECT_TRUE(same_in_any_tiling(
      random,
      *set_up("normalize", image_of(random_tensor(random, DType::int16, {2, 3, 5, 6, 7})), {}).image));
}

TEST(Normalize, ASparseImageIsNotErased) {
  // One voxel in a thousand lies beyond the 99.5th percentile, and sqrt(999) deviations from the mean.
  Values values(1000, 0);
  EXPECT_THAT(texts_of(set_up("normalize", row_image(values), {}).notices), IsEmpty());
  values[7] = 2.5;
  EXPECT_NEAR(filtered("normalize", row_image(values), {}).voxels.values()[7], std::sqrt(999), 1e-4);
  EXPECT_THAT(texts_of(set_up("normalize", row_image(values), {}).notices),
              ElementsAre(HasSubstr("nothing is clipped")));
}

TEST(Normalize, RefusesOnlyLabelsThatAreNoGuess) {
  Image labels = as_labels(row_image({1, 1, 3, 3}, DType::uint8));
  EXPECT_THAT(filtered("normalize", labels, {}).voxels.values(), ElementsAre(-1, -1, 1, 1));
  labels.info.kind_declared = true;
  EXPECT_THAT(error_of([&] { filtered("normalize", labels, {}); }), HasSubstr("--kind image"));
}

}  // namespace
}  // namespace voxscope::testing
