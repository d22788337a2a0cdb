#include <cmath>

#include "cli_fixture.h"

namespace voxscope::testing {
namespace {

class Guesses : public CommandLine {};

TEST_F(Guesses, AFilterDoesWhatItIsAskedAndItsPipelineRepeatsThat) {
  put("atlas.npy", random_labels(random, {20, 18, 16}, 3, DType::uint8));
  for (const std::string asked : {"normalize atlas.npy a.npy", "rescale atlas.npy a.npy --to 0,0.5",
                                  "resample atlas.npy a.npy --scale 1.5 --method linear"}) {
    const Finished finished = run(
        "voxscope " + asked +
        " --force --save-pipeline p.json && voxscope run p.json atlas.npy b.npy --force && cmp a.npy b.npy");
    EXPECT_EQ(finished.code, 0) << finished.err;
    EXPECT_EQ(finished.err.contains("blended the labels"), asked.starts_with("resample"));
    EXPECT_TRUE(std::ranges::any_of(get("a.npy").voxels.values(), [](double value) {
      return value != std::round(value);
    })) << asked;
  }
  EXPECT_THAT(refusal_of("voxscope normalize atlas.npy c.npy --kind labels"), HasSubstr("--kind image"));
}

TEST_F(Guesses, FourBareAxesAreAskedAboutOnlyWhereItMatters) {
  put("four.npy", image_of(random_tensor(random, DType::float32, {2, 1, 4, 16, 16})));
  EXPECT_THAT(output_of("voxscope info four.npy"), HasSubstr("a guess"));
  for (const std::string step : {"resample four.npy o.npy --scale 0.5", "resample four.npy o.npy --size 8,8",
                                 "pool four.npy o.npy --size 2", "pad four.npy o.npy --multiple 16"})
    EXPECT_THAT(refusal_of("voxscope " + step), HasSubstr("--axes tcyx"));
  output_of(
      "voxscope pad four.npy same.npy --multiple 4 && voxscope resample four.npy three.npy --size 8,8,2");
  EXPECT_EQ(get("three.npy").info.shape(), (Shape{2, 1, 2, 8, 8}));
  output_of("voxscope resample four.npy flat.npy --scale 0.5 --axes tcyx");
  EXPECT_EQ(get("flat.npy").info.shape(), (Shape{2, 4, 1, 8, 8}));
}

TEST_F(Guesses, AxesMakeAScansFramesChannelsOrAreRefused) {
  const Image series = image_of(random_tensor(random, DType::float32, {3, 1, 4, 5, 6}));
  put("series.nii", series);
  output_of("voxscope convert series.nii channels.nii --axes czyx");
  EXPECT_TRUE(same_bits(get("channels.nii").voxels, series.voxels.reshape({1, 3, 4, 5, 6})));
  EXPECT_THAT(refusal_of("voxscope convert series.nii o.nii --axes tyxz"), HasSubstr("the header says tzyx"));
}

TEST_F(Guesses, CompareRoundsNoFractionAway) {
  Image whole = random_labels(random, {20, 18, 16}, 3, DType::float32);
  put("whole.npy", whole);
  Values values = whole.voxels.values();
  for (double& value : values) value *= 1.00002;
  put("nearly.npy", image_of(Tensor::of(DType::float32, whole.voxels.shape(), values)));
  EXPECT_EQ(run("voxscope compare nearly.npy whole.npy --rtol 1e-6 --atol 0").code, 1);
}

TEST_F(Guesses, AFlagThatTheOthersLeaveWithoutEffectIsNamed) {
  EXPECT_THAT(run("voxscope pattern a.npy --size 8 --type ramp --width 3").err,
              HasSubstr("--width has no effect"));
}

TEST_F(Guesses, NanThatBecomesZeroIsNotCalledClipped) {
  put("holes.npy", row_image({1.5, NAN, NAN, 4}));
  EXPECT_THAT(run("voxscope convert holes.npy o.npy --dtype int16").err,
              HasSubstr("2 voxels without data became 0"));
}

}  // namespace
}  // namespace voxscope::testing
