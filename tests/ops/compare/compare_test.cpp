#include "compare_support.h"
#include "ops/compare/judge/variants.h"
#include "ops/compare/wording.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/filters/filters.h"
#include "ops/sources/sources.h"

namespace voxscope::testing {
namespace {

using enum DType;
using ::testing::Field;

TEST(Compare, MeasuresAWorkedExample) {
  const Comparison found = compared(row_image({1, 2, 7, 0, NAN, 4}), row_image({1, 4, 4, 0, NAN, INFINITY}));
  EXPECT_EQ(found.mismatches, 3);
  EXPECT_EQ(found.non_finite_mismatches, 1);
  EXPECT_EQ(found.non_finite_matches, 1);
  EXPECT_EQ(found.equal, 2);
  const Metrics& metrics = found.metrics;
  EXPECT_TRUE(
      near({metrics.max_abs, metrics.mean_abs, metrics.bias, metrics.rmse, metrics.euclidean, metrics.cosine,
            metrics.max_relative, metrics.within_thousandth, metrics.max_ulp, metrics.mean_ulp},
           Values{3, 1.25, 0.25, std::sqrt(13) / 2, std::sqrt(13), 37 / std::sqrt(54 * 33), 0.75, 0.5,
                  3 * 0x1p21, 1.25 * 0x1p21},
           1e-12));
  // The result has left the top bin's second voxel for the bin of 2, and each of 64 bins gains half a voxel.
  EXPECT_NEAR(metrics.histogram_kl, (2.5 * std::log(2.5 / 1.5) + 0.5 * std::log(0.5 / 1.5)) / 36, 1e-12);
  EXPECT_THAT(found.worst, ElementsAre(Field(&VoxelError::voxel, Index3{5, 0, 0}),
                                       Field(&VoxelError::error, 3), Field(&VoxelError::error, 2)));
  EXPECT_THAT(found.histogram, ElementsAre(AllOf(Field(&ErrorBin::low, 2), Field(&ErrorBin::voxels, 2))));
}

void expect_as_a_plain_loop(const Image& result, const Image& reference) {
  const Comparison found = compared(result, reference, {.rtol = 0.25, .atol = 20});
  const Values ours = result.voxels.values();
  const Values theirs = reference.voxels.values();
  const Shape shape = result.info.shape();
  std::array<std::map<Index, PartError>, image_rank> slices;
  std::array<PartError, 2> inner_and_outer;
  std::vector<std::pair<bool, double>> severities;
  for (Index i = 0; i < std::ssize(ours); ++i) {
    const double error = std::abs(ours[i] - theirs[i]);
    const bool wrong = error > 20 + 0.25 * std::abs(theirs[i]);
    const auto count = [&](PartError& part) {
      part = {part.voxels + 1, part.mismatches + (wrong ? 1 : 0), std::max(part.max_abs, error),
              part.sum_abs + error};
    };
    bool outer = false;
    for (Index axis = 0, rest = i; axis < image_rank; rest /= shape[x_axis - axis++]) {
      const Index extent = shape[x_axis - axis];
      count(slices[axis][rest % extent]);
      outer |= axis < 3 && extent >= 3 && (rest % extent == 0 || rest % extent == extent - 1);
    }
    count(inner_and_outer[outer ? 1 : 0]);
    if (error > 0) severities.emplace_back(wrong, error);
  }
  const auto numbers = [](const PartError& part) {
    return Values{static_cast<double>(part.voxels), static_cast<double>(part.mismatches), part.max_abs,
                  part.mean_abs()};
  };
  EXPECT_TRUE(near(numbers(found.interior), numbers(inner_and_outer[0]), 1e-9));
  EXPECT_TRUE(near(numbers(found.border), numbers(inner_and_outer[1]), 1e-9));
  for (int axis = 0; axis < image_rank; ++axis) {
    for (const auto& [index, part] : slices[axis])
      ASSERT_TRUE(near(numbers(found.slices[axis].at(index)), numbers(part), 1e-9));
  }
  std::ranges::sort(severities, std::greater{});
  ASSERT_EQ(found.worst.size(), std::min<std::size_t>(severities.size(), 100));
  for (const auto& [voxel, expected] : std::views::zip(found.worst, severities)) {
    EXPECT_EQ(std::pair(voxel.mismatch, voxel.error), expected);
    const auto [x, y, z] = voxel.voxel;
    EXPECT_EQ(
        voxel.result,
        ours[(((voxel.frame * shape[1] + voxel.channel) * shape[2] + z) * shape[3] + y) * shape[4] + x]);
  }
}

TEST(Compare, AgreesWithAPlainLoopForAnyTypeShapeStridesAndInstructionSet) {
  Random random(1);
  for_each_instruction_set([&] {
    for (int i = 0; i < 25; ++i) {
      Shape shape{pick(random, 1, 2), pick(random, 1, 3), pick(random, 1, 4), pick(random, 1, 5),
                  pick(random, 1, 19)};
      if (i == 0) shape = {1, 1, 1, 3, 2049};
      const auto any = [&] {
        return image_of(scattered(random, random_tensor(random, pick_from(random, number_dtypes()), shape)));
      };
      expect_as_a_plain_loop(any(), any());
    }
  });
}

TEST(Compare, AddsBlocksUpTheSameOnAnyNumberOfThreads) {
  Random random(2);
  const Image reference = image_of(random_tensor(random, float32, {1, 1, 5, 500, 500}));
  const Image result = image_of(Tensor(float32, reference.voxels.shape()));
  copy(reference.voxels, result.voxels);
  fill_with(result.voxels.slice(y_axis, {7, 8}), 500);
  fill_with(result.voxels.crop({{{0, 1}, {0, 1}, {4, 5}, {9, 10}, {3, 4}}}), 9000);
  std::vector<Comparison> runs;
  for (const int threads : {1, 3})
    runs.push_back(compare(array_source(result), array_source(reference), {}, on_threads(threads)));
  EXPECT_EQ(runs[0].metrics.rmse, runs[1].metrics.rmse);
  EXPECT_EQ(runs[1].slices[1][7].mismatches, 2500);
  EXPECT_EQ(runs[1].slices[2][4].mismatches, 501);
  EXPECT_EQ(runs[1].worst.front().voxel, (Index3{3, 9, 4}));
}

// A large image is measured in float, unless it is held in a type that float cannot hold.
TEST(Compare, GivesALargeImageTheSameVerdictInFloatAsInDouble) {
  Random random(10);
  const Tensor reference = random_tensor(random, float32, {1, 1, 4, 513, 515});
  const Tensor result = reference.permute({0, 1, 2, 4, 3}).contiguous().reshape(reference.shape());
  copy(reference.slice(z_axis, {0, 1}), result.slice(z_axis, {0, 1}));
  fill_with(reference.slice(y_axis, {5, 9}), 0);
  fill_with(result.slice(y_axis, {5, 6}), 20);
  fill_with(result.slice(y_axis, {6, 7}), 1e-30);
  result.data<float>()[700000] = NAN;
  const auto figures = [&](DType held_as) {
    const Comparison found = compare(cast_source(array_source(image_of(result)), held_as),
                                     array_source(image_of(reference)), {.rtol = 0.1, .atol = 20});
    const Metrics& all = found.metrics;
    std::vector<Index> counts{found.mismatches, found.equal, found.border.mismatches,
                              found.interior.mismatches};
    counts.append_range(found.histogram | std::views::transform(&ErrorBin::voxels) |
                        std::views::transform([](Index count) { return count > 0 ? 1 : 0; }));
    counts.append_range(found.slices[0] | std::views::transform(&PartError::mismatches));
    return std::pair{counts,
                     Values{all.max_abs, all.mean_abs, all.rmse, all.cosine, all.max_relative,
                            all.within_thousandth, all.max_ulp, all.mean_ulp, all.histogram_kl,
                            found.border.max_abs, found.interior.max_abs, found.slices[0][9].sum_abs,
                            found.worst.back().error, static_cast<double>(found.histogram.back().voxels)}};
  };
  const auto [counts, measures] = figures(float64);
  for_each_instruction_set([&] {
    const auto [float_counts, float_measures] = figures(float32);
    EXPECT_EQ(float_counts, counts);
    for (const auto [actual, expected] : std::views::zip(float_measures, measures))
      EXPECT_NEAR(actual / expected, 1, 1e-4);
  });
}

TEST(Tolerance, FollowsTheScaleOfTheData) {
  Random random(3);
  for (const double scale : {1e-25, 1e-8, 1.0, 1e3, 1e25}) {
    const Image reference = noise_image(random, {30, 20, 10}, float32, -scale, scale);
    const auto off_by = [&](double share) {
      return compared(
                 mapped(reference, float32, [&](double value) { return value + (share = -share) * scale; }),
                 reference)
          .match();
    };
    EXPECT_TRUE(off_by(3e-5)) << scale;
    EXPECT_FALSE(off_by(1e-3)) << scale;
    EXPECT_FALSE(compared(mapped(reference, float32, as_float16), reference).match()) << scale;
  }
}

TEST(Tolerance, IsNotLoosenedByFillValuesOffsetsOrAnotherChannel) {
  Random random(4);
  const auto passes_a_small_error = [](const Image& reference) {
    const Image result = image_of(Tensor(float32, reference.voxels.shape()));
    copy(reference.voxels, result.voxels);
    result.voxels.data<float>()[result.voxels.count() - 1] += 0.05F;
    return compared(result, reference).match();
  };
  EXPECT_FALSE(passes_a_small_error(image_from(
      {60, 60, 20}, float32, [&](Index x, Index, Index) { return x < 50 ? -3e38 : uniform(random, 0, 1); })));
  EXPECT_FALSE(passes_a_small_error(noise_image(random, {20, 20, 1}, float32, 1000, 1001)));
  const Image halves = image_from(
      {20, 20, 2}, float32, [&](Index, Index, Index z) { return uniform(random, 0, z == 0 ? 1e6 : 1); });
  EXPECT_FALSE(passes_a_small_error(image_of(halves.voxels.reshape({1, 2, 1, 20, 20}))));
}

TEST(Tolerance, ForgivesRoundingAtZeroEvenInSparseData) {
  EXPECT_TRUE(compared(row_image({1000, 4e-6, -1000}), row_image({1000, 0, -1000})).match());
  const Image spike =
      image_from({70, 70, 30}, float32, [](Index x, Index y, Index z) { return x + y + z == 0 ? 1 : 0; });
  EXPECT_TRUE(compared(mapped(spike, float32, [](double value) { return value + 1e-7; }), spike).match());
}

TEST(Tolerance, FollowsTheCoarserTypeOrTheGivenPrecision) {
  Random random(5);
  const Image reference = noise_image(random, {40, 30, 1}, float64);
  for (const DType dtype : {float32, float16, bfloat16}) {
    const Image narrow = mapped(reference, dtype, std::identity{});
    const Image widened = mapped(narrow, float64, std::identity{});
    EXPECT_TRUE(compared(narrow, reference).match() && compared(reference, narrow).match()) << name(dtype);
    EXPECT_FALSE(compared(widened, reference).match()) << name(dtype);
    EXPECT_TRUE(compared(widened, reference, {.precision = dtype}).match()) << name(dtype);
  }
  EXPECT_THAT(error_of([&] { compared(reference, reference, {.atol = -1}); }), HasSubstr("atol is -1"));
}

TEST(Tolerance, IsEqualityForWholeNumbersAndLabels) {
  EXPECT_FALSE(compared(row_image({0, 0, 0}, uint8), row_image({0.1, 0.3, 0.4})).match());
  EXPECT_TRUE(compared(row_image({0, 0, 0}, uint8), row_image({0.1, 0.3, 0.4}), {.atol = 0.5}).match());
  EXPECT_FALSE(compared(as_labels(row_image({1, 1000001})), as_labels(row_image({1, 1000000}))).match());
  const Image result = as_labels(row_image({0, 0x1p62}, int64));
  result.voxels.data<std::int64_t>()[1] += 1;
  const Comparison found = compared(result, as_labels(row_image({0, 0x1p62}, uint64)));
  EXPECT_EQ(found.metrics.max_abs, 1);
  EXPECT_EQ(found.labels.size(), 2);
  EXPECT_EQ(describe_value(found.worst.at(0).result, int64), "4611686018427387905");
}

TEST(Compare, MatchesNanAndInfinityByPlace) {
  const Image special = row_image({NAN, INFINITY, -INFINITY});
  EXPECT_THAT(verdict_of(compared(special, special)), HasSubstr("no number was compared"));
  EXPECT_FALSE(compared(row_image({NAN, NAN}), row_image({NAN, NAN})).match());
  EXPECT_TRUE(compared(row_image({-INFINITY}), row_image({-INFINITY})).match());
  EXPECT_EQ(compared(row_image({INFINITY, -INFINITY, NAN}), special, {.rtol = 1e9, .atol = 1e9}).mismatches,
            3);
  EXPECT_EQ(compared(row_image({NAN, NAN}), row_image({0, 1})).mismatches, 2);
}

TEST(Compare, FindsOtherShapesAndGrids) {
  EXPECT_FALSE(compared(row_image({1, 2}), row_image({1, 2, 3})).match());
  Image placed = row_image({1, 2, 3});
  placed.info.geometry = oblique_geometry();
  placed.info.oriented = true;
  EXPECT_TRUE(compared(row_image({1, 2, 3}), placed).match());
  Image moved = placed;
  moved.info.geometry.origin[0] += 1e-5;
  EXPECT_TRUE(compared(moved, placed).match());
  moved.info.geometry.origin[0] += 0.5;
  EXPECT_THAT(verdict_of(compared(moved, placed)), HasSubstr("Mismatch: the grids differ"));
}

TEST(Compare, AnArrayFitsAnyGridAfterItIsResizedToo) {
  Image array = row_image({1, 2});
  array.info.has_spacing = false;
  Image placed = row_image({1, 1, 2, 2});
  placed.info.geometry = oblique_geometry();
  placed.info.oriented = true;
  EXPECT_TRUE(
      compared(filtered("upsample", array, {{"size", Numbers{4}}, {"mode", "nearest"}}), placed).match());
}

TEST(Compare, GivesDiceForEachLabelLowestFirst) {
  const Comparison found = compared(as_labels(row_image({0, 1, 1, 2, 2, 2, 9, 4}, uint8)),
                                    as_labels(row_image({0, 1, 1, 1, 2, 0, 0, 4}, int16)));
  Values labels_and_dice;
  for (const LabelOverlap& label : found.labels)
    labels_and_dice.append_range(Values{label.label.to_double(), label.dice()});
  EXPECT_THAT(labels_and_dice, ElementsAre(9, 0, 2, 0.5, 1, 0.8, 4, 1));
}

TEST(Compare, Stops) {
  const std::stop_source stop;
  stop.request_stop();
  const SourcePtr row = array_source(row_image({1}));
  EXPECT_NE(error_of([&] { compare(row, row, {}, {.stop = stop.get_token()}); }), "no error");
}

TEST(ErrorMap, IsFiniteWhereverBothImagesAre) {
  const SourcePtr result = array_source(row_image({1, 3, NAN, NAN, -INFINITY, INFINITY}));
  const SourcePtr reference = array_source(row_image({4, 0, NAN, 1, 2, INFINITY}));
  const auto map = [&](ErrorKind kind) {
    return materialize(*error_map(result, reference, kind, float16)).voxels.values();
  };
  EXPECT_TRUE(near(map(ErrorKind::signed_error), {-3, 3, 0, NAN, -INFINITY, 0}, 0));
  EXPECT_TRUE(near(map(ErrorKind::absolute), {3, 3, 0, NAN, INFINITY, 0}, 0));
  EXPECT_TRUE(near(map(ErrorKind::relative), {0.75, 1, 0, NAN, INFINITY, 0}, 0));
  EXPECT_TRUE(near(map(ErrorKind::ulp), {3 * 256, 3 * 0x1p24, 0, NAN, INFINITY, 0}, 0));
  Random random(6);
  const auto any = [&] { return array_source(image_of(random_tensor(random, int16, {2, 2, 4, 5, 6}))); };
  EXPECT_TRUE(same_in_any_tiling(random, *error_map(any(), any(), ErrorKind::relative)));
}

Step step_of(const std::string& filter, const Given& settings) {
  return {.filter = &filter_named(filter), .settings = {settings}, .device = Device::cpu};
}

TEST(TwoWays, ANarrowTypeDiffersWithinItsTolerance) {
  Random random(7);
  const SourcePtr input = array_source(noise_image(random, {12, 11, 10}, float32));
  for (const DType narrow : {float16, bfloat16}) {
    const auto [result, reference] =
        in_two_precisions(step_of("upsample", {{"scale", Numbers{1.5}}}), input, narrow);
    const Comparison found = compare(result.image, reference.image);
    EXPECT_EQ(result.name, "upsample in " + name(narrow));
    EXPECT_TRUE(found.match()) << name(narrow);
    EXPECT_GT(found.metrics.max_abs, 0.1);
  }
}

TEST(Adjoint, HoldsForEveryBackwardPass) {
  Random random(8);
  for (int i = 0; i < 40; ++i) {
    Given settings{{"mode", pick_from<std::string>(random, {"auto", "nearest", "nearest-exact", "linear"})}};
    if (settings["mode"] == Value{"linear"}) settings["align-corners"] = i % 3 == 0;
    if (i % 2 == 0) {
      settings["scale"] = Numbers{0.7};
    } else {
      settings["size"] = Numbers{1.0 + i % 5, 7, 3};
    }
    const ImageInfo gradient{.size = {pick(random, 1, 12), pick(random, 1, 12), pick(random, 1, 6)}};
    const AdjointCheck check = adjoint_check(step_of("upsample-backward", settings), gradient);
    EXPECT_TRUE(check.passed()) << i << ": " << check.relative_gap;
    EXPECT_NE(check.forward, 0);
  }
}

TEST(Adjoint, FailsForTheBackwardPassOfAnotherConvention) {
  Random random(9);
  const Image x = noise_image(random, {20, 20, 1}, float32);
  const Image y = noise_image(random, {50, 50, 1}, float32);
  EXPECT_FALSE(
      adjoint_of(*array_source(x), *set_up("upsample", x, {{"size", Numbers{50}}}).image, *array_source(y),
                 *set_up("upsample-backward", y, {{"size", Numbers{20}}, {"align-corners", true}}).image)
          .passed());
}

TEST(Compare, FractionsAreNoLabelsUnlessThatIsStated) {
  const auto mask = [](double value, bool certain) {
    Image image = row_image({0, 0, value, value});
    image.info.set_kind(Kind::labels, "it is a mask of one value", certain);
    return image;
  };
  const double next = std::nextafter(0.3F, 1.0F);
  for (const bool certain : {true, false}) {
    const Comparison found = compare(array_source(mask(next, certain)), array_source(mask(0.3, certain)));
    EXPECT_TRUE(found.match());
    EXPECT_THAT(found.labels, IsEmpty());
  }
  std::array stated{mask(next, true), mask(0.3, true)};
  for (Image& image : stated) image.info.state_kind(Kind::labels);
  EXPECT_FALSE(compare(array_source(stated[0]), array_source(stated[1])).match());
}

}  // namespace
}  // namespace voxscope::testing
