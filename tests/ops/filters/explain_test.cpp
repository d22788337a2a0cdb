#include "ops/resample/explain.h"

#include <cmath>

#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

struct Filtering {
  std::string filter;
  Given settings;
};

Index3 random_voxel(Random& random, const Index3& size) {
  return {pick(random, 0, size[0] - 1), pick(random, 0, size[1] - 1), pick(random, 0, size[2] - 1)};
}

Index offset_in(const Index3& size, const Index3& voxel) {
  return (voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0];
}

ImageArgument grid_of(const Geometry& geometry) {
  Image reference = image_of(Tensor(DType::uint8, {1, 1, 6, 7, 8}));
  reference.info.geometry = geometry;
  return {"reference", array_source(reference)};
}

std::vector<Filtering> linear_filters() {
  const double c = std::cos(0.4);
  const double s = std::sin(0.4);
  const Geometry turned{.axes = {{{1.7 * c, 1.7 * s, 0}, {-0.8 * s, 0.8 * c, 0.1}, {0, 0, 1.3}}},
                        .origin = {0.3, -1, 0.2}};
  const Geometry swapped{.axes = {{{0, -1.5, 0}, {0.7, 0, 0}, {0, 0, -1}}}, .origin = {-1.2, 9, 6}};
  std::vector<Filtering> filters{{"pool", {{"size", Numbers{4, 3, 5}}}},
                                 {"upsample", {{"size", Numbers{13, 5, 7}}, {"align-corners", true}}},
                                 {"upsample", {{"scale", Numbers{1.5}}, {"mode", "nearest"}}},
                                 {"upsample-backward", {{"size", Numbers{4, 20, 3}}}}};
  for (const std::string method : {"nearest", "linear", "cubic"}) {
    for (const bool antialias : {false, true}) {
      for (Given grid : {Given{{"spacing", Numbers{2.6, 0.7, 1}}}, Given{{"like", grid_of(turned)}},
                         Given{{"like", grid_of(swapped)}}}) {
        grid.insert({{"method", method}, {"antialias", antialias}});
        filters.push_back({"resample", grid});
      }
    }
  }
  return filters;
}

ExplainedStep wired(const Filtering& filtering, const Image& input) {
  const Outcome outcome = set_up(filtering.filter, input, filtering.settings);
  return {array_source(input), outcome.image, outcome.stencil()};
}

TEST(Explain, TheSumIsWhatTheKernelGives) {
  Random random(90);
  const Image input = image_of(random_tensor(random, DType::float32, {1, 1, 7, 8, 9}));
  for (const Filtering& filtering : linear_filters()) {
    const ExplainedStep step = wired(filtering, input);
    const Values outputs = materialize(*step.output).voxels.values();
    for (int trial = 0; trial < 30; ++trial) {
      const Index3 voxel = random_voxel(random, step.output->info().size);
      const Explanation explanation = explain_output(step, voxel);
      double sum = 0;
      for (const Tap& tap : explanation.taps) sum += tap.weight * tap.value;
      ASSERT_NEAR(sum, outputs[offset_in(step.output->info().size, voxel)], 1e-3) << filtering.filter;
    }
  }
}

TEST(Explain, AnInputGoesWhereAnImpulseThereGoes) {
  Random random(91);
  for (const Filtering& filtering : linear_filters()) {
    for (int trial = 0; trial < 4; ++trial) {
      const Index3 voxel = random_voxel(random, {9, 8, 7});
      Values impulse(7UL * 8 * 9);
      impulse[offset_in({9, 8, 7}, voxel)] = 1;
      const ExplainedStep step =
          wired(filtering, image_of(Tensor::of(DType::float32, {1, 1, 7, 8, 9}, impulse)));
      const Values response = materialize(*step.output).voxels.values();
      Values weights(response.size());
      for (const Tap& tap : explain_input(step, voxel).taps)
        weights[offset_in(step.output->info().size, tap.index)] = tap.weight;
      ASSERT_TRUE(near(weights, response, 1e-6)) << filtering.filter;
    }
  }
}

TEST(Explain, MaximaVotesRoundingAndNanAreWrittenOut) {
  const ExplainedStep pooled =
      wired({"pool", {{"size", Numbers{3}}, {"mode", "max"}}}, row_image({1, 5, 2, 8, 4}));
  EXPECT_EQ(written_out(explain_output(pooled, {1, 0, 0}), 1), "max(5, 2, 8) = 8");
  EXPECT_EQ(written_out(explain_input(pooled, {1, 0, 0}), 1), "wins in [0], loses in [1]");

  const ExplainedStep voted = wired({"resample", {{"size", Numbers{4}}, {"method", "vote"}}},
                                    as_labels(row_image({3, 7}, DType::uint8)));
  EXPECT_EQ(written_out(explain_output(voted, {1, 0, 0}), 1),
            "0.75 for label 3, 0.25 for label 7, so 3 wins");

  const ExplainedStep rounded =
      wired({"upsample", {{"size", Numbers{4}}, {"dtype", "int16"}}}, row_image({-1, 10}));
  EXPECT_EQ(written_out(explain_output(rounded, {1, 0, 0}), 1),
            "0.75 × (-1) + 0.25 × 10 = 1.75, stored as 2");

  const ExplainedStep spoilt = wired({"upsample", {{"size", Numbers{4}}}}, row_image({1, NAN}));
  EXPECT_EQ(written_out(explain_output(spoilt, {0, 0, 0}), 1), "1 × 1 + 0 × NaN = NaN");
}

TEST(Explain, EveryConventionsPositionIsTheMiddleOfItsWeights) {
  for (const Convention convention :
       {Convention::linear, Convention::linear_align_corners, Convention::linear_asymmetric}) {
    for (const std::optional<double> scale : {std::optional<double>{}, {2.2}}) {
      const Resizing resizing{convention, {7, 1, 1}, {15, 1, 1}, scale};
      for (Index output = 0; output < 15; ++output) {
        const Explanation explanation = explain(resizing, {output, 0, 0}, false);
        double middle = 0;
        for (const Tap& tap : explanation.taps) middle += tap.weight * tap.index[0];
        EXPECT_NEAR(middle, std::clamp(explanation.position[0], 0.0, 6.0), 1e-5) << name(convention);
      }
    }
  }
}

TEST(Explain, RefusesAVoxelOutsideAndAWindowTooLargeToList) {
  const Resizing resizing{Convention::avg_pool, {100, 100, 100}, {1, 1, 1}};
  EXPECT_THAT(error_of([&] { explain(resizing, {1, 0, 0}, false); }), HasSubstr("outside the output"));
  EXPECT_THAT(error_of([&] { explain(resizing, {0, 0, 0}, false); }), HasSubstr("too many to list"));
}

}  // namespace
}  // namespace voxscope::testing
