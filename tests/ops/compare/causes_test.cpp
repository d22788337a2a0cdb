#include "compare_support.h"
#include "core/base/text.h"
#include "ops/compare/identify/identify.h"
#include "ops/compare/wording.h"

namespace voxscope::testing {
namespace {

using enum DType;

// "flip-x flip-y: Equal after flipping x and y."
std::string why(const Image& result, const Image& reference) {
  const Comparison comparison = compared(result, reference);
  const std::vector<Cause> causes = find_causes(array_source(result), array_source(reference), comparison);
  return join(causes | std::views::transform(&Cause::id), " ") + ": " +
         join(explanation_of(comparison, causes), " ");
}

using ::testing::StartsWith;
const auto no_cause = StartsWith(": No known cause");

class Planted : public ::testing::TestWithParam<int> {
 public:
  static Image varied(int number) {
    Random random(number);
    const Index3 size = number % 2 == 0 ? Index3{24, 24, 18} : Index3{40, 40, 1};
    const DType dtype = std::array{float32, int16, float64, float16}[number / 2 % 4];
    if (number >= 16) return noise_image(random, size, float32, 1e-9, 1e-8);
    return number < 8 ? noise_image(random, size, dtype) : smooth_image(random, size, dtype);
  }

  std::string why_of(const Formula& fault) const {
    return why(image_from(size, reference.info.dtype, fault), reference);
  }
  std::string why_where(const std::function<bool(Index, Index, Index)>& wrong) const {
    return why_of([&](Index x, Index y, Index z) { return wrong(x, y, z) ? 0 : at(x, y, z); });
  }

  Image reference = varied(GetParam());
  Index3 size = reference.info.size;
  Index last = size[0] - 1;
  Formula at = voxels_of(reference);
};

INSTANTIATE_TEST_SUITE_P(VariedData, Planted, ::testing::Range(0, 18));

TEST_P(Planted, FlipsAndSwaps) {
  EXPECT_EQ(why_of([&](Index x, Index y, Index z) { return at(last - x, y, z); }),
            "flip-x: Equal after flipping x.");
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return at(x, last - y, size[2] - 1 - z); }),
              StartsWith(size[2] > 1 ? "flip-y flip-z:" : "flip-y:"));
  EXPECT_EQ(why_of([&](Index x, Index y, Index z) { return at(y, x, z); }),
            "axis-swap: Equal after swapping x and y.");
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return at(y, last - x, z); }),
              StartsWith("axis-swap flip-x:"));
  EXPECT_THAT(why(image_of(reference.voxels.permute({0, 2, 3, 4, 1})), reference),
              StartsWith("axis-swap geometry:"));
}

TEST_P(Planted, Shifts) {
  EXPECT_THAT(
      why_of([&](Index x, Index y, Index z) { return at(x - 1, y + 2, z); }),
      StartsWith("shift: Equal after shifting the reference by +1 voxel along x and -2 voxels along y"));
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return at((x + 7) % size[0], y, z); }),
              AllOf(StartsWith("shift:"), HasSubstr("-7 voxels along x")));
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return (at(x, y, z) + at(x, y + 1, z)) / 2; }),
              AllOf(StartsWith("shift:"), HasSubstr("-0.5 voxel along y")));
}

TEST_P(Planted, GainAndOffset) {
  EXPECT_EQ(why_of([&](Index x, Index y, Index z) { return 2 * at(x, y, z); }),
            "gain-offset: Equal after multiplying the reference by 2.");
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return -0.73129 * at(x, y, z) + at(1, 1, 0); }),
              StartsWith("gain-offset:"));
}

TEST_P(Planted, BordersSlicesAndSeams) {
  const auto edge = [&](Index i, Index depth) { return i < depth || i > last - depth; };
  EXPECT_THAT(why_where([&](Index x, Index y, Index) { return edge(x, 1) || edge(y, 1); }),
              StartsWith("border:"));
  EXPECT_THAT(why_where([&](Index x, Index y, Index) { return edge(x, 2) || edge(y, 2); }),
              AllOf(StartsWith("border:"), HasSubstr("outer 2")));
  EXPECT_THAT(why_where([](Index, Index y, Index) { return y == 17; }),
              AllOf(StartsWith("slice:"), HasSubstr("in slice y=17.")));
  EXPECT_THAT(why_where([](Index, Index y, Index) { return y == 1; }), StartsWith("slice:"));
  EXPECT_THAT(why_where([](Index x, Index, Index) { return x % 7 == 5; }),
              AllOf(StartsWith("slice:"), HasSubstr("every 7")));
  EXPECT_THAT(why_where([](Index x, Index y, Index) { return x % 16 == 8 || y == 12; }),
              AllOf(StartsWith("slice:"), HasSubstr("x=8"), HasSubstr("y=12")));
}

TEST_P(Planted, NothingInUnrelatedDataOrSpecks) {
  Random random(100 + GetParam());
  EXPECT_THAT(why(noise_image(random, size, float32), reference), no_cause);
  EXPECT_THAT(why(smooth_image(random, size, reference.info.dtype), reference), no_cause);
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return at(x, y, z) * uniform(random, 0.9, 1.1); }),
              no_cause);
  EXPECT_THAT(why_where([](Index x, Index y, Index z) { return x == 0 && y == 9 && z == 0; }), no_cause);
  EXPECT_THAT(
      why_where([&](Index x, Index y, Index z) { return x / 3 == 2 && y / 3 == 3 && z / 3 == size[2] / 6; }),
      no_cause);
  EXPECT_THAT(why_where([&](Index, Index, Index) { return pick(random, 0, 50) == 0; }), no_cause);
}

TEST(Causes, NameTheRounding) {
  Random random(1);
  for (const Image& fine :
       {noise_image(random, {20, 20, 9}, float32), smooth_image(random, {50, 40, 1}, float64, 9)}) {
    for (const DType stored : {int16, float32}) {
      EXPECT_THAT(why(mapped(fine, stored, truncated), fine), StartsWith("truncation:"));
      EXPECT_THAT(why(mapped(fine, stored, [](double value) { return std::floor(value); }), fine),
                  StartsWith("truncation:"));
    }
    const Image rounded = mapped(fine, int16, std::identity{});
    EXPECT_THAT(why(rounded, fine), StartsWith("rounding:"));
    EXPECT_THAT(why(mapped(fine, int16, truncated), rounded), StartsWith("truncation:"));
    EXPECT_THAT(why(mapped(fine, float32, as_float16), fine),
                StartsWith("float16: Every value of the result"));
    EXPECT_THAT(why(fine, mapped(fine, float32, as_bfloat16)),
                StartsWith("bfloat16: Every value of the reference"));
  }
  const Image large = noise_image(random, {20, 20, 1}, float32, 0, 1e5);
  EXPECT_THAT(why(mapped(large, float16, std::identity{}), large), StartsWith("float16 non-finite:"));
  const Image tiny = noise_image(random, {20, 20, 1}, float32, 0, 1e-8);
  EXPECT_THAT(why(mapped(tiny, float16, std::identity{}), tiny), StartsWith("underflow float16 constant:"));
}

TEST(Causes, DoNotBlameAReferenceForHoldingWholeNumbers) {
  Random random(6);
  const Image scan = mapped(noise_image(random, {30, 30, 4}, uint8, 0, 255), float32, std::identity{});
  const auto why_of = [&](const std::function<double(double)>& fault) {
    return why(mapped(scan, float32, fault), scan);
  };
  EXPECT_THAT(why_of([](double value) { return 1.001 * value; }), StartsWith("gain-offset:"));
  EXPECT_THAT(why_of([&](double value) { return value + uniform(random, -0.1, 0.1); }), no_cause);
  EXPECT_THAT(why_of([&](double value) { return value + (pick(random, 0, 500) == 0 ? 0.4 : 0); }), no_cause);
}

TEST(Causes, SeeThroughASecondFault) {
  Random random(2);
  const Image reference = smooth_image(random, {40, 40, 1}, float32);
  const Formula at = voxels_of(reference);
  const auto why_of = [&](const Formula& fault) {
    return why(image_from({40, 40, 1}, float32, fault), reference);
  };
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return as_bfloat16(at(39 - x, y, z)); }),
              StartsWith("flip-x: Nearly equal"));
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return y == 5 ? NAN : at(x, y, z); }),
              StartsWith("non-finite slice:"));
  EXPECT_THAT(why_of([&](Index x, Index y, Index z) { return 0.7 * at(x, y, z) + 0.3 * at(x - 1, y, z); }),
              AllOf(StartsWith("shift:"), HasSubstr("+0.3 voxel along x")));
  const Image holed =
      image_from({40, 40, 1}, float32, [&](Index x, Index y, Index z) { return x == 3 ? NAN : at(x, y, z); });
  EXPECT_THAT(why(holed, image_of(holed.voxels.permute({0, 1, 2, 4, 3}))), StartsWith("axis-swap:"));
}

TEST(Causes, FindASmallObjectThatMoved) {
  const auto cube_at = [](Index corner) {
    return as_labels(image_from({70, 60, 50}, uint8, [=](Index x, Index y, Index z) {
      return std::min({x, y, z}) >= corner && std::max({x, y, z}) < corner + 9 ? 3 : 0;
    }));
  };
  EXPECT_THAT(why(cube_at(12), cube_at(11)),
              HasSubstr("+1 voxel along x and +1 voxel along y and +1 voxel along z"));
}

TEST(Causes, AreNotInventedForSymmetricOrFlatData) {
  const Index3 size{21, 21, 21};
  const auto flat = [&](double value) {
    return image_from(size, float32, [=](Index, Index, Index) { return value; });
  };
  const Formula bowl = [](Index x, Index y, Index z) { return length(to_vec3({x - 10, y - 10, z - 10})); };
  const Image symmetric = image_from(size, float32, bowl);
  EXPECT_EQ(why(symmetric, symmetric), ": ");
  EXPECT_THAT(why(flat(5), flat(7)), no_cause);
  EXPECT_THAT(why(symmetric, flat(7)), no_cause);
  EXPECT_THAT(why(flat(0), symmetric), StartsWith("constant:"));
  EXPECT_THAT(why(flat(NAN), symmetric), StartsWith("non-finite:"));
  for (const Formula& base : {bowl, voxels_of(flat(7))}) {
    const auto why_without = [&](Index slice) {
      return why(image_from(size, float32,
                            [&](Index x, Index y, Index z) { return z == slice ? -1 : base(x, y, z); }),
                 image_from(size, float32, base));
    };
    EXPECT_THAT(why_without(4), StartsWith("slice:"));
    EXPECT_THAT(why_without(20), StartsWith("border slice:"));
  }
  const Image lopsided =
      image_from(size, float32, [&](Index x, Index y, Index z) { return bowl(x + 3, y, z); });
  EXPECT_THAT(
      why(image_from(size, float32, [&](Index x, Index y, Index z) { return bowl(23 - x, y, z); }), lopsided),
      StartsWith("flip-x:"));
}

// One axis, by each convention's published formula.
double resized_at(Convention convention, const std::function<double(Index)>& at, Index from, Index to,
                  Index i, double step) {
  const auto j = static_cast<double>(i);
  const auto between = [&](double position) {
    const double below = std::floor(position);
    return std::lerp(at(static_cast<Index>(below)), at(static_cast<Index>(below) + 1), position - below);
  };
  double total = 0;
  double sum = 0;
  double largest = -INFINITY;
  switch (convention) {
    case Convention::nearest:
      return at(static_cast<Index>(j * step));
    case Convention::nearest_exact:
      return at(static_cast<Index>((j + 0.5) * step));
    case Convention::linear:
      return between((j + 0.5) * step - 0.5);
    case Convention::linear_align_corners:
      return between(j * static_cast<double>(from - 1) / static_cast<double>(std::max<Index>(1, to - 1)));
    case Convention::linear_asymmetric:
      return between(j * step);
    default:
      for (Index k = 0; k < from; ++k) {
        double weight = (k + 1) * to > i * from && k * to < (i + 1) * from ? 1 : 0;
        if (convention == Convention::linear_antialias)
          weight = 1 - std::abs(static_cast<double>(k) + 0.5 - (j + 0.5) * step) / std::max(1.0, step);
        if (weight <= 0) continue;
        total += weight;
        sum += weight * at(k);
        largest = std::max(largest, at(k));
      }
      return convention == Convention::max_pool ? largest : sum / total;
  }
}

Image resized(Image image, Convention convention, const Index3& size, double scale = 0) {
  for (int axis = 0; axis < 3; ++axis) {
    Index3 next = image.info.size;
    const Index from = std::exchange(next[axis], size[axis]);
    const double step =
        scale > 0 && from > 1 ? 1 / scale : static_cast<double>(from) / static_cast<double>(size[axis]);
    image = image_from(next, float64, [&, at = voxels_of(image)](Index x, Index y, Index z) {
      const auto along = [&](Index i) { return at(axis == 0 ? i : x, axis == 1 ? i : y, axis == 2 ? i : z); };
      return resized_at(convention, along, from, size[axis], Index3{x, y, z}[axis], step);
    });
  }
  return image;
}

Identification identified(const Image& input, const Image& output) {
  return identify(array_source(input), array_source(output));
}

TEST(Identify, NamesEachConventionThroughAnyRounding) {
  Random random(3);
  for (const Convention convention : all_conventions) {
    for (const auto& [input, size] : {std::pair{noise_image(random, {17, 13, 11}, float32), Index3{7, 19, 5}},
                                      {smooth_image(random, {47, 37, 1}, float32), Index3{21, 15, 1}}}) {
      const Image exact = resized(input, convention, size);
      for (const auto& [output, rounding] : {std::pair{exact, Rounding::none},
                                             {mapped(exact, float16, std::identity{}), Rounding::float16},
                                             {mapped(exact, float32, as_bfloat16), Rounding::bfloat16},
                                             {mapped(exact, int16, std::identity{}), Rounding::whole},
                                             {mapped(exact, float32, truncated), Rounding::truncated}}) {
        const Identification found = identified(input, output);
        EXPECT_EQ(found.convention, name(convention)) << name(convention) << ": " << verdict_of(found);
        EXPECT_EQ(found.fits.front().rounding, rounding) << verdict_of(found);
        // No sample lies on a tie, and none beyond the edge of a picture that shrinks.
        EXPECT_THAT(found.ties, ::testing::IsSubsetOf({"nearest-even", "linear-zeros"}));
      }
    }
  }
}

TEST(Identify, FollowsScaleFactorsAndEitherSideOfATie) {
  Random random(4);
  const Image input = noise_image(random, {23, 17, 1}, float32);
  const Identification found = identified(input, resized(input, Convention::linear, {39, 28, 1}, 1.7));
  EXPECT_EQ(found.convention, "linear");
  EXPECT_EQ(found.fits.front().scale, (Vec3{1.7, 1.7, 1}));
  // Every third output lies exactly between two inputs. The operators take the upper, and ONNX the lower.
  const Image row = row_image({10, 70, 30, 40, 90, 20, 60, 50, 15, 85, 35, 75, 5, 95, 45, 25});
  EXPECT_EQ(identified(row, row_image({10, 70, 40, 90, 20, 50, 15, 85, 75, 5, 95, 25})).convention,
            "onnx-half_pixel-nearest-round_prefer_floor");
  EXPECT_THAT(verdict_of(identified(row, row_image({10, 30, 40, 90, 20, 50, 15, 35, 75, 5, 95, 25}))),
              HasSubstr("nearest-exact, but with 2 of its ties broken the other way"));
}

TEST(Causes, ValuesAtTheEndsOfADoubleAreNoTrouble) {
  constexpr double most = std::numeric_limits<double>::max();
  const Values extremes{NAN, INFINITY, -INFINITY, most, -most, 0, 1, 1e-310};
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const Image wild =
        image_from({17, 8, 3}, float64, [&](Index, Index, Index) { return pick_from(random, extremes); });
    const Image tame = noise_image(random, wild.info.size, float32, 0, 1);
    EXPECT_THAT(why(tame, wild), StartsWith("non-finite:"));
    EXPECT_THAT(why(wild, tame), StartsWith("non-finite:"));
    const Image flipped =
        image_from(wild.info.size, float64,
                   [at = voxels_of(wild)](Index x, Index y, Index z) { return at(16 - x, y, z); });
    EXPECT_THAT(why(flipped, wild), StartsWith("flip-x"));
  }
}

TEST(Identify, SaysWhenItCannotTell) {
  Random random(5);
  const Image input = noise_image(random, {12, 10, 1}, float32);
  const Identification halved = identified(input, resized(input, Convention::avg_pool, {6, 5, 1}));
  EXPECT_EQ(halved.convention, "linear");
  EXPECT_THAT(halved.ties, ElementsAre("avg-pool"));
  EXPECT_THAT(verdict_of(identified(row_image({3, 3, 3}), row_image({3, 3}))),
              HasSubstr("cannot tell them apart"));
  EXPECT_EQ(identified(input, noise_image(random, {20, 7, 3}, float32)).convention, std::nullopt);
  EXPECT_EQ(identified(row_image({0.1, 0.2, 0.3}), row_image({0, 0})).convention, std::nullopt);
  EXPECT_THAT(error_of([] { convention_named("nearest_exact"); }), HasSubstr("the nearest is nearest-exact"));
}

}  // namespace
}  // namespace voxscope::testing
