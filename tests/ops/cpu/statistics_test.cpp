#include <algorithm>

#include "operator_support.h"
#include "ops/cpu/keys.h"

namespace voxscope::testing {
namespace {

Tensor variance(const Var& call, DType dtype = DType::float32) {
  return result_of(call, &Var::out, dtype);
}

std::pair<Tensor, Values> kth(Kthvalue call) {
  Random random(call.self.count());
  call.indices = scattered(random, Tensor(DType::int64, output_shape(call)));
  const Tensor values = result_of(call, &Kthvalue::values, call.self.dtype());
  return {values, call.indices.values()};
}

// The values of each output, in row-major order.
std::vector<Values> lines_of(const Tensor& tensor, const Shape& dims) {
  Shape kept = dims.empty() ? Shape{} : tensor.shape();
  for (const Index dim : dims) {
    if (!kept.empty()) kept[(dim + tensor.rank()) % tensor.rank()] = 1;
  }
  std::vector<Values> lines(element_count(kept));
  for (Index i = 0; const double value : tensor.values()) {
    lines[ravel(unravel(i++, tensor.shape()), kept)].push_back(value);
  }
  return lines;
}

Values reference_variances(const Var& call) {
  Values variances;
  for (const Values& line : lines_of(call.self, call.dim)) {
    const long double mean = std::accumulate(line.begin(), line.end(), 0.0L) / line.size();
    long double squares = 0;
    for (const double value : line) squares += (value - mean) * (value - mean);
    variances.push_back(squares / std::max<Index>(0, std::ssize(line) - call.correction));
  }
  return variances;
}

void expect_stable_rank(const Kthvalue& call) {
  Values values;
  Values positions;
  for (const Values& line : lines_of(call.self, {call.dim})) {
    std::vector<int> order(line.size());
    std::ranges::iota(order, 0);
    std::stable_sort(order.begin(), order.end(), [at = line.data()](int a, int b) {
      return at[a] < at[b] || (std::isnan(at[b]) && !std::isnan(at[a]));
    });
    positions.push_back(order[call.k - 1]);
    values.push_back(line[order[call.k - 1]]);
  }
  const auto [found, indices] = kth(call);
  EXPECT_TRUE(near(indices, positions, 0)) << name(found.dtype()) << " on " << instruction_set();
  EXPECT_TRUE(near(found.values(), values, 0));
}

TEST(Var, WorkedExamplesAndDegenerateCounts) {
  const Tensor row = floats({8}, {0, 1.1, 2, 3, 4, 5, 6, 7});
  EXPECT_THAT(variance({row, {0}}).shape(), IsEmpty());
  EXPECT_TRUE(matches(variance({row, {0}, 1}), {5.9298215}));
  EXPECT_TRUE(matches(variance({row, {0}, 0}), {5.188594}));
  EXPECT_TRUE(matches(variance({row, {0}, 8}), {infinity}));
  EXPECT_TRUE(matches(variance({row, {0}, -1}), {4.6120834}));
  EXPECT_TRUE(matches(variance({floats({}, {3}), {-1}}), {nan}));
  EXPECT_TRUE(matches(variance({floats({2, 0}, {}), {1}, -1}), {nan, nan}));
  EXPECT_THAT(variance({floats({0, 40}, {}), {1}, 1, true}).shape(), ElementsAre(0, 1));
}

TEST(Var, OffsetsConstantsAndSpecialValues) {
  for_each_instruction_set([] {
    for (const Index length : {3, 99}) {
      Values values(length, 0.1);
      const auto of_values = [&](Index correction) {
        return variance({Tensor::of(DType::float64, {length}, values), {}, correction}, DType::float64);
      };
      EXPECT_TRUE(near(of_values(1).values(), {0}, 0));
      EXPECT_TRUE(matches(of_values(length), {nan}));
      std::iota(values.begin(), values.end(), 1e12);
      EXPECT_TRUE(matches(of_values(0), {(length * length - 1) / 12.0}));
      for (const double special : {nan, infinity, -infinity}) {
        values.back() = special;
        EXPECT_TRUE(matches(of_values(1), {nan}));
      }
    }
    EXPECT_TRUE(matches(variance({floats({2}, {-1000, 1000})}, DType::float16), {infinity}));
    EXPECT_TRUE(matches(variance({floats({1}, {1})}, DType::float16), {nan}));
  });
}

TEST(Var, MatchesALongDoubleReference) {
  for_each_trial(150, [](Random& random) {
    const Tensor input = random_tensor(random, pick_from(random, floats_and()), random_shape(random, 8));
    Var call{any_strides(random, input), {}, pick(random, -1, 1), coin(random)};
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (coin(random)) call.dim.push_back(axis - pick(random, 0, 1) * input.rank());
    }
    EXPECT_TRUE(matches(variance(call, pick_from(random, floats_and())), reference_variances(call)));
  });
}

TEST(Var, LongLinesGiveTheSameBitsOnAnyThreadsAndStrides) {
  Random random(2);
  const Tensor input = random_tensor(random, DType::float32, {140'001, 2});
  for (const Shape& dims : {Shape{}, Shape{0}, Shape{1}}) {
    const auto on = [&](int threads, const Tensor& values) {
      Var call{values, dims};
      call.out = Tensor(DType::float64, output_shape(call));
      execute(cpu_backend(), call, on_threads(threads));
      return call.out;
    };
    const Tensor alone = on(1, input);
    EXPECT_TRUE(matches(alone, reference_variances({input, dims})));
    EXPECT_TRUE(same_bits(on(5, scattered(random, input)), alone));
  }
}

TEST(Kthvalue, WorkedExamples) {
  const auto [values, indices] = kth({counting({2, 4}, -3), 2, 1, true});
  EXPECT_TRUE(same_bits(values, floats({2, 1}, {-2, 2})));
  EXPECT_THAT(indices, ElementsAre(1, 1));
  Values order;
  for (int k = 1; k <= 5; ++k) order.append_range(kth({floats({5}, {2, 1, 2, 1, 2}), k}).second);
  EXPECT_THAT(order, ElementsAre(1, 3, 0, 2, 4));
  EXPECT_TRUE(same_bits(kth({floats({2}, {0.0, -0.0}), 2}).first, floats({}, {-0.0})));
  EXPECT_THAT(kth({floats({0, 3}, {}), 2}).first.shape(), ElementsAre(0));
}

TEST(Kthvalue, MatchesAStableSort) {
  for_each_trial(200, [](Random& random) {
    const DType dtype = pick_from(random, number_dtypes());
    const Shape shape = random_shape(random, 8);
    const Tensor input =
        coin(random) ? tied_tensor(random, dtype, shape) : random_tensor(random, dtype, shape);
    const Index axes = std::max(1, input.rank());
    const Index dim = pick(random, -axes, axes - 1);
    const Index k = pick(random, 1, shape.empty() ? 1 : shape[(dim + axes) % axes]);
    expect_stable_rank({any_strides(random, input), k, dim, coin(random)});
  });
}

TEST(Kthvalue, LongLinesMatchAStableSort) {
  for_each_trial(16, [](Random& random) {
    const DType dtype = pick_from(random, number_dtypes());
    const Shape shape{pick(random, 16'385, 17'000), pick(random, 1, 2)};
    const Tensor input =
        coin(random) ? tied_tensor(random, dtype, shape) : random_tensor(random, dtype, shape);
    expect_stable_rank({input, pick(random, 1, shape[0]), 0});
  });
  Random random(3);
  expect_stable_rank({tied_tensor(random, DType::int8, {300'000}), 299'999});
}

TEST(Kthvalue, LinesLongEnoughToGuessAtMatchAStableSort) {
  Random random(4);
  Values values = random_tensor(random, DType::float32, {530'000}).values();
  // Every value several times over, so that the index depends on the order of ties.
  for (double& value : values) value = std::round(value * 100);
  const Tensor input = Tensor::of(DType::float32, {std::ssize(values)}, values);
  expect_stable_rank({input, 1});
  expect_stable_rank({input, 265'000});
  expect_stable_rank({tied_tensor(random, DType::int64, {530'000}), 400'000});
}

TEST(Keys, SpanEveryIntegerTypeExactly) {
  for_each_instruction_set([] {
    for (const DType dtype : number_dtypes()) {
      if (!is_integer(dtype)) continue;
      const std::vector<ExactNumber> numbers = visit_real(dtype, []<class T>(T) {
        using Limits = std::numeric_limits<std::conditional_t<std::is_integral_v<T>, T, int>>;
        return std::vector<ExactNumber>{Limits::max(), Limits::max() - 1, Limits::min() + 1, Limits::min()};
      });
      const Tensor row(dtype, {4});
      for (int i = 0; i < 4; ++i) {
        numbers[i].store(dtype, row.address(i));
        EXPECT_EQ(cpu::value_of(dtype, cpu::key_of(dtype, row.address(i))), numbers[i]);
      }
      for (int k = 1; k <= 4; ++k) {
        EXPECT_THAT(kth({row, k}).second, ElementsAre(4 - k)) << name(dtype);
        const Tensor repeated = row.view({4, 5000}, {1, 0}).reshape({20'000});
        EXPECT_THAT(kth({repeated, 5000 * k}).second, ElementsAre(5000 * (5 - k) - 1)) << name(dtype);
      }
    }
  });
}

TEST(LargeTensors, OffsetsAndIndicesPassTwoToThe31) {
  // Pages that are never written all share one page of zeros, so this takes no memory.
  constexpr Index side = 1291;
  constexpr Index last = side * side * side - 1;
  static_assert(last > INT32_MAX);
  const Tensor volume(DType::uint8, {1, 1, side, side, side});
  volume.data<std::uint8_t>()[last] = 7;

  AdaptiveMaxPool pool{3, volume, Shape{2, 1, 1}};
  pool.indices = Tensor(DType::int64, output_shape(pool));
  EXPECT_THAT(result_of(pool, &AdaptiveMaxPool::out, DType::uint8).values(), ElementsAre(0, 7));
  EXPECT_THAT(pool.indices.values(), ElementsAre(0, last));
  const Tensor end = volume.view({2, 1, 1, 1}, {last, 1, 1, 1});
  EXPECT_THAT(
      result_of(Upsample{UpsampleMode::nearest, 2, end, Shape{1, 2}}, &Upsample::out, DType::uint8).values(),
      ElementsAre(0, 0, 7, 7));
  EXPECT_THAT(kth({volume.reshape({last + 1}), last + 1}).second, ElementsAre(last));
  EXPECT_THAT(result_of(IsInScalarTensor{Scalar{7}, volume}, &IsInScalarTensor::out, DType::boolean).values(),
              ElementsAre(1));

  // 0 to 4095 over and over.
  const Tensor repeated = counting({4096}, 0).view({524'289, 4096}, {0, 1});
  EXPECT_TRUE(matches(variance({repeated, {}, 0}), {(4096.0 * 4096 - 1) / 12}));
}

}  // namespace
}  // namespace voxscope::testing
