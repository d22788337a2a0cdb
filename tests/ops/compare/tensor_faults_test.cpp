#include "compare_support.h"
#include "core/base/text.h"
#include "ops/compare/identify/identify.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/compare/wording.h"

namespace voxscope::testing {
namespace {

using enum DType;
using ::testing::StartsWith;

// As a .npy of that shape is read.
Image array_of(const Shape& shape, const Values& values, DType dtype = float32) {
  Shape extents = shape;
  if (shape.size() == 4) extents.insert(extents.begin() + 1, 1);
  extents.insert(extents.begin(), image_rank - extents.size(), 1);
  Image image = image_of(Tensor::of(dtype, extents, values));
  image.info.has_spacing = false;
  image.info.array_axes.letters = std::array{"x", "yx", "zyx", "tzyx", "tczyx"}[shape.size() - 1];
  return image;
}

class TensorFaults : public ::testing::Test {
 public:
  Values normal(Index count, double scale = 1) {
    Values values(count);
    for (double& value : values) value = static_cast<float>(std::normal_distribution(0.0, scale)(random));
    return values;
  }
  Values changed(const std::function<double(Index)>& change) const {
    return {std::from_range, std::views::iota(Index{0}, std::ssize(right)) | std::views::transform(change)};
  }
  // The ids of the causes, or "match". The brief verdict of a dump must be the same.
  std::string why(const Values& result, DType dtype = float32) const {
    const SourcePtr ours = array_source(array_of(shape, result, dtype));
    const SourcePtr theirs = array_source(array_of(shape, right));
    const Comparison comparison = compare(ours, theirs);
    EXPECT_EQ(compare(ours, theirs, {.brief = true}).match(), comparison.match());
    return comparison.match()
               ? "match"
               : join(find_causes(ours, theirs, comparison) | std::views::transform(&Cause::id), " ");
  }
  std::string why_of(const std::function<double(Index)>& change, DType dtype = float32) const {
    return why(changed(change), dtype);
  }

  Random random{22};
  static constexpr Index volume = 4 * 6 * 10;
  Shape shape{2, 16, 4, 6, 10};
  Values right = normal(32 * volume);
};

TEST_F(TensorFaults, AQuietChannelIsJudgedOnItsOwnScaleAlongAnyAxis) {
  for (const auto& [extents, axis] : std::vector<std::pair<Shape, int>>{{{4, 1100, 2, 2, 2}, 1},
                                                                        {{2, 32, 9, 9}, 1},
                                                                        {{2, 9, 9, 32}, 3},
                                                                        {{32, 9, 9}, 0},
                                                                        {{4, 32, 9}, 1},
                                                                        {{8, 500}, 1}}) {
    shape = extents;
    const auto is_quiet = [&](Index i) { return i / row_major_strides(shape)[axis] % shape[axis] == 17; };
    right = normal(element_count(shape));
    right = changed([&](Index i) { return is_quiet(i) ? 2e-4 * right[i] : right[i]; });
    for (const DType dtype : {float16, bfloat16}) {
      EXPECT_EQ(why(right, dtype), "match") << describe(shape);
      EXPECT_NE(why_of([&](Index i) { return is_quiet(i) ? -right[i] : right[i]; }, dtype), "match")
          << describe(shape);
    }
  }
}

TEST_F(TensorFaults, ErrorsOfOneSignFailAndRoundingDoesNot) {
  EXPECT_EQ(why_of([&](Index i) { return 1.012 * right[i]; }, bfloat16), "bias");
  EXPECT_EQ(why_of([&](Index i) { return right[i] + 1e-4; }), "bias");
  EXPECT_EQ(why_of([&](Index i) { return i / volume % 16 == 3 ? 1.012 * right[i] : right[i]; }, bfloat16),
            "bias");
  const Values cut = changed([&](Index i) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(right[i])) & 0xffff0000);
  });
  EXPECT_THAT(why(cut), StartsWith("truncation"));
  EXPECT_THAT(why(cut, bfloat16), StartsWith("truncation"));
  right = changed([&](Index i) { return 1.003 + 1e-4 * right[i]; });
  EXPECT_EQ(why(right, bfloat16), "match") << "all round down to 1";
}

TEST_F(TensorFaults, FlushedValuesFailAndRoundedSubnormalsDoNot) {
  for (const double limit : {2e-3, 0.1})
    EXPECT_EQ(why_of([&](Index i) { return std::abs(right[i]) < limit ? 0 : right[i]; }, float16),
              "underflow");
  right = normal(32 * volume, 1e-5);
  EXPECT_EQ(why(right, float16), "match");
  right = normal(32 * volume, 1e-8);
  EXPECT_THAT(why(right, float16), StartsWith("underflow"));
}

TEST_F(TensorFaults, EachIsNamed) {
  const Index count = std::ssize(right);
  EXPECT_THAT(why_of([&](Index i) { return i >= count - 7 ? 0 : right[i]; }), StartsWith("unwritten"));
  EXPECT_THAT(why_of([&](Index i) { return i % volume >= volume - 16 ? NAN : right[i]; }),
              StartsWith("unwritten"));
  EXPECT_EQ(why_of([&](Index i) {
              return right[i / (16 * volume) * 16 * volume + i % 16 * volume + i / 16 % volume];
            }),
            "layout");
  EXPECT_EQ(why_of([&](Index i) { return i % 16 < 10 ? right[i / 16 * 10 + i % 16] : 0; }), "layout");
  EXPECT_EQ(why_of([&](Index i) { return right[i / volume == 20 ? i - 3 * volume : i]; }), "misplaced");
  EXPECT_EQ(why_of([&](Index i) { return right[i % (16 * volume)]; }), "misplaced");
  EXPECT_EQ(why_of([&](Index i) { return right[i] + right[i / volume % 16]; }), "bias");
  EXPECT_EQ(why_of([&](Index i) { return std::clamp(right[i], 0.0, 2.0); }), "clamp");
  const Values unclamped = std::exchange(right, changed([&](Index i) { return std::max(0.0, right[i]); }));
  EXPECT_EQ(why(unclamped), "clamp");
}

TEST_F(TensorFaults, UnrelatedDataGetsNoCause) {
  for (const Shape& extents : std::vector<Shape>{shape, {2, 32, 12, 10}, {64, 120}}) {
    shape = extents;
    EXPECT_EQ(why(normal(32 * volume)), "");
    EXPECT_EQ(why_of([&](Index i) { return pick(random, 0, 9) == 0 ? 0 : right[i]; }), "");
  }
}

TEST_F(TensorFaults, ANarrowTypeInAWideFileIsToldAndSeenThrough) {
  const Values rounded = changed([&](Index i) { return as_bfloat16(right[i]); });
  EXPECT_THAT(
      with_options_spelt(
          join(advice_for(compared(array_of(shape, rounded), array_of(shape, right)), {}), " "), as_flag),
      HasSubstr("--precision bfloat16"));
  EXPECT_THAT(why_of([&](Index i) { return i < 100 ? 0 : rounded[i]; }), StartsWith("unwritten"));
}

TEST_F(TensorFaults, AnUncertainKindIsAskedForOnlyIfTheVerdictDependsOnIt) {
  const auto uncertain = [](const Values& values) {
    Image image = row_image(values);
    image.info.set_kind(Kind::image, "it has few values", false);
    return image;
  };
  EXPECT_TRUE(compared(uncertain({1, 1000000}), uncertain({1, 1000000})).match());
  EXPECT_FALSE(compared(uncertain({1, 2000000}), uncertain({1, 1000000})).match());
  EXPECT_THAT(error_of([&] { compared(uncertain({1, 1000001}), uncertain({1, 1000000})); }),
              HasSubstr("--kind"));
}

TEST_F(TensorFaults, OperatorsAreIdentifiedFromWorkedExamples) {
  const auto named = [](const Values& input, const Values& output) {
    return identify(array_source(row_image(input)), array_source(row_image(output))).convention.value_or("");
  };
  // A quarter of a voxel off, the weights of a = -0.75 are -27, 225, 67 and -9 in 256.
  EXPECT_EQ(named({0, 0, 256, 0, 0}, {0, -9, -27, 67, 225, 225, 67, -27, -9, 0}), "cubic");
  EXPECT_EQ(named({1, 3, 8, 2, 11}, {2, 7}), "avg-pool-floor");
  EXPECT_EQ(named({1, 3, 8, 2, 11, 4}, {4.0 / 3, 13.0 / 3, 17.0 / 3}), "avg-pool-padded");
  EXPECT_EQ(named({4, 8, 16, 40}, {4 + 6 + 4, 2 + 12 + 40}), "linear-backward");
  EXPECT_EQ(named({1, 2, 3, 10}, {12.5}), "variance");
}

}  // namespace
}  // namespace voxscope::testing
