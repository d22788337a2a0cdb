// The numbers of the kernel view and the picture view, against closed forms and the resample filter.

#include <cmath>
#include <numbers>

#include "core/pipeline/evaluator.h"
#include "ops/filters/filters.h"
#include "ops/lessons/exercise.h"
#include "ops/lessons/views/solution.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

using std::numbers::pi;

TEST(KernelView, ResponsesAreTheKnownTransforms) {
  for (const double cycles : {0.01, 0.25, 0.5, 0.7, 1.0, 1.5}) {
    const auto sinc = [=](double width) { return std::sin(pi * width * cycles) / (pi * width * cycles); };
    const auto gain = [=](const Method& method) { return frequency_response(method, {cycles})[0]; };
    EXPECT_NEAR(gain({Convention::nearest_exact}), sinc(1), 2e-4);
    EXPECT_NEAR(gain({}), std::pow(sinc(1), 2), 2e-4);
    EXPECT_NEAR(gain({.width = 2}), std::pow(sinc(2), 2), 2e-4);
    EXPECT_NEAR(gain({.kernel = &cubic_kernel}),
                std::pow(sinc(1), 2) * (3 * std::pow(sinc(1), 2) - 2 * sinc(2)), 2e-4);
    EXPECT_NEAR(gain({.kernel = bspline_kernel.basis}), std::pow(sinc(1), 4), 2e-4);
    EXPECT_NEAR(gain({.kernel = &bspline_kernel}), std::pow(sinc(1), 4) * 3 / (2 + std::cos(2 * pi * cycles)),
                2e-4);
  }
}

TEST(KernelView, AnAliasHasTheSameSamples) {
  for (const double cycles : {0.1, 0.5, 0.6, 0.9, 1.0, 1.3}) {
    EXPECT_LE(alias_of(cycles), 0.5);
    for (int i = 0; i < 12; ++i)
      EXPECT_NEAR(wave_at(alias_of(cycles), i), std::cos(2 * pi * cycles * i), 1e-12);
  }
}

TEST(KernelView, EachEdgeRuleGoesOnAsNumPysPadDoes) {
  const KernelExercise row{.values = {1, 2, 3}};
  for (const auto& [edge, expected] : std::map<Edge, Values>{{Edge::repeat, {1, 1, 1, 1, 1, 2, 3, 3, 3, 3}},
                                                             {Edge::mirror, {1, 2, 3, 2, 1, 2, 3, 2, 1, 2}},
                                                             {Edge::wrap, {3, 1, 2, 3, 1, 2, 3, 1, 2, 3}},
                                                             {Edge::zero, {0, 0, 0, 0, 1, 2, 3, 0, 0, 0}}}) {
    for (Index i = -4; i < 6; ++i) EXPECT_EQ(sample_value(row, {.edge = edge}, i), expected[i + 4]);
  }
}

TEST(LessonKernels, GiveWhatTheResampleFilterGives) {
  Random random(24);
  for (int trial = 0; trial < 60; ++trial) {
    const Kernel* kernel = pick_from(random, std::vector{&cubic_kernel, &bspline_kernel, &lanczos_kernel});
    const bool antialias = trial % 2 == 0;
    const Method method{.convention = antialias ? Convention::linear_antialias : Convention::linear,
                        .kernel = kernel};
    ArrayExercise row{.from = {pick(random, 2, 12), 1, 1}, .to = {pick(random, 1, 20), 1, 1}};
    row.values = random_tensor(random, DType::float32, {row.from[0]}).values();
    Image image = row_image(row.values);
    image.info.state_kind(Kind::image);
    const Step step{&filter_named("resample"),
                    {{{"size", Numbers{static_cast<double>(row.to[0]), 1}},
                      {"method", std::string(kernel->name)},
                      {"antialias", antialias}}}};
    const SourcePtr filtered = Evaluator().apply(step, array_source(image)).image;
    const Values expected = filtered->read(filtered->info().region(), {}).values();
    const Solution solution = solve(row, method);
    EXPECT_TRUE(near(solution.outputs, expected, 1e-3));
    for (Index i = 0; i < row.to[0] && !antialias; ++i)
      EXPECT_NEAR(value_at({.values = row.values}, method, solution.sample_at(0, i)), expected[i], 1e-3);
  }
}

TEST(PictureView, AQuarterTurnIsAnticlockwiseForEveryMethod) {
  const Tensor square = Tensor::of(DType::float32, {1, 1, 1, 2, 2}, {1, 2, 3, 4});
  for (const Method& method : offered_methods({.at_points = true, .turns = true})) {
    if (method.kernel == bspline_kernel.basis) continue;
    EXPECT_TRUE(near(turned_once(square, 90, method).values(), {2, 4, 1, 3}, 1e-4)) << name(method);
  }
}

TEST(PictureView, LightIsThatOfSrgb) {
  EXPECT_NEAR(light_of(128) / 255, 0.21586, 1e-5);
  for (int level = -20; level < 280; ++level) EXPECT_NEAR(level_of(light_of(level)), level, 1e-3);
}

TEST(PictureView, AnyImageBecomesASmallPictureWithSquarePixels) {
  Random random(24);
  Image scan = image_of(random_tensor(random, DType::float32, {2, 1, 5, 30, 600}));
  scan.info.geometry.axes[2] = {0, 0, 30};
  scan.voxels.data<float>()[0] = NAN;
  scan.voxels.data<float>()[1] = INFINITY;
  EXPECT_EQ(own_picture("scan", array_source(scan))->size(), (Index3{256, 13, 1}));
  const LessonPicturePtr side = own_picture("scan", array_source(scan), Plane::sagittal, 0);
  EXPECT_EQ(side->size(), (Index3{30, 150, 1}));
  EXPECT_THAT(side->levels.values(), ::testing::Each(AllOf(::testing::Ge(0), ::testing::Le(255))));
  EXPECT_THAT(error_of([&] { another_slice(*side, Plane::axial, 5); }),
              HasSubstr("there is no slice 5; use 0 to 4"));
}

}  // namespace
}  // namespace voxscope::testing
