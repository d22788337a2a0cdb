#include <algorithm>

#include "operator_support.h"

namespace voxscope::testing {
namespace {

Values equal_to(const Tensor& tensor, const Scalar& scalar, bool invert = false) {
  return result_of(IsInTensorScalar{tensor, scalar, false, invert}, &IsInTensorScalar::out, DType::boolean)
      .values();
}

bool holds(const Tensor& tensor, const Scalar& scalar, bool invert = false) {
  return result_of(IsInScalarTensor{scalar, tensor, false, invert}, &IsInScalarTensor::out, DType::boolean)
             .values() == Values{1};
}

// From real and imaginary parts in turn.
Tensor complex_row(DType dtype, const Values& parts) {
  Tensor row(dtype, {std::ssize(parts) / 2});
  from_doubles(parts, part_dtype(dtype), row.address());
  return row;
}

TEST(IsIn, WorkedExamplesAndConversions) {
  EXPECT_TRUE(holds(counting({3}), {4}, true));
  EXPECT_THAT(equal_to(floats({5}, {0, 1, 2, 3, 2}), {2}), ElementsAre(0, 0, 1, 0, 1));
  EXPECT_FALSE(holds(floats({0}, {}), {0}));
  for (const DType dtype : floats_and())
    EXPECT_TRUE(holds(Tensor::of(dtype, {1}, {0.1}), {0.1})) << name(dtype);
  const Tensor bytes = Tensor::of(DType::uint8, {4}, {2, 44, 255, 0});
  for (const double absent : {2.5, 300.0, -1.0, 256.0, nan, infinity}) EXPECT_FALSE(holds(bytes, {absent}));
  EXPECT_FALSE(holds(bytes, {2, 1, DType::complex64}));
  EXPECT_TRUE(holds(bytes, {2, 0, DType::complex64}));
  const Tensor large = Tensor::of(DType::int64, {1}, {0x1p60});
  EXPECT_TRUE(holds(large, {Index{1} << 60, 0, DType::int64}));
  EXPECT_FALSE(holds(large, {(Index{1} << 60) + 1, 0, DType::int64}));
  for (const DType dtype : {DType::complex64, DType::complex128}) {
    const Tensor row = complex_row(dtype, {1, 2, 2, 1, 1, -0.0, 1, nan});
    EXPECT_THAT(equal_to(row, {1, 2, dtype}), ElementsAre(1, 0, 0, 0));
    EXPECT_THAT(equal_to(row, {1}), ElementsAre(0, 0, 1, 0));
  }
}

TEST(IsIn, MatchesEqualityOfDoubles) {
  for_each_trial(150, [](Random& random) {
    const DType dtype = pick_from(random, floats_and({DType::boolean, DType::uint8, DType::int8,
                                                      DType::uint16, DType::int32, DType::int64}));
    const Tensor input = any_strides(random, tied_tensor(random, dtype, random_shape(random, 8)));
    const double wanted = pick(random, 0, 3) == 0 ? 0 : pick_from(random, input.values());
    const bool invert = coin(random);
    Values expected;
    for (const double value : input.values()) expected.push_back((value == wanted) != invert ? 1 : 0);
    EXPECT_EQ(equal_to(input, {wanted}, invert), expected);
    EXPECT_EQ(holds(input, {wanted}, invert), std::ranges::contains(input.values(), wanted) != invert);
  });
}

Tensor loss(const KlDiv& call, DType dtype = DType::float32) {
  return result_of(call, &KlDiv::out, dtype);
}

Tensor gradient(const KlDivBackward& call) {
  return result_of(call, &KlDivBackward::out, call.self.dtype());
}

TEST(KlDiv, WorkedExamples) {
  const Tensor self = counting({4, 2}, 0);
  const Tensor target = floats({4, 2}, {1, 1, 1, 2, 2, 2, 3, 3});
  EXPECT_TRUE(matches(loss({self, target, Reduction::mean}), {-6.9061804}));
  EXPECT_TRUE(matches(loss({self, target, Reduction::sum}), {-55.249443}));
  EXPECT_TRUE(matches(loss({self, target, Reduction::batchmean}), {-13.812361}));
  EXPECT_TRUE(matches(loss({self, target, Reduction::none}),
                      {0, -1, -2, -4.6137056, -6.6137056, -8.613706, -14.704163, -17.704163}));
  const Tensor all = floats({2, 2}, {2, 3, 5, 8});
  EXPECT_THAT(gradient({all, all, all, Reduction::none}).values(), ElementsAre(-4, -9, -25, -64));
}

TEST(KlDiv, SpecialValuesAndEmptyInputs) {
  for_each_instruction_set([] {
    for (const DType dtype : floats_and()) {
      const auto row = [&](const Values& values) { return Tensor::of(dtype, {std::ssize(values)}, values); };
      EXPECT_TRUE(matches(loss({row({5, -infinity, nan, 1, -1, 1, -infinity}),
                                row({0, 0, 0, -1, infinity, nan, 1}), Reduction::none},
                               dtype),
                          {0, nan, nan, nan, infinity, nan, infinity}));
      EXPECT_TRUE(matches(
          loss({row({0}), row({-infinity, -2000, 2000, infinity, nan}), Reduction::none, true}, dtype),
          {nan, 0, infinity, infinity, nan}));
    }
  });
  const Tensor one = floats({1}, {1});
  const Tensor empty = floats({2, 0}, {});
  EXPECT_TRUE(matches(loss({one, empty, Reduction::none}), {}));
  EXPECT_TRUE(matches(loss({one, empty, Reduction::mean}), {nan}));
  EXPECT_TRUE(matches(loss({one, empty, Reduction::sum}), {0}));
  EXPECT_TRUE(matches(loss({one, empty, Reduction::batchmean}), {0}));
  EXPECT_TRUE(matches(loss({one, floats({0}, {}), Reduction::batchmean}), {nan}));
  EXPECT_TRUE(matches(gradient({one, one, empty, Reduction::mean}), {0}));
  EXPECT_TRUE(matches(gradient({one, floats({}, {nan}), floats({}, {-2}), Reduction::sum}), {2}));
}

// Values from 0 to 1, in a shape that broadcasts to `shape`.
Tensor operand(Random& random, Shape shape, bool whole) {
  if (!whole) {
    shape.erase(shape.begin(), shape.begin() + pick(random, 0, std::ssize(shape)) / 2);
    for (Index& extent : shape) extent = coin(random) ? extent : 1;
  }
  Values values(element_count(shape));
  for (double& value : values) value = uniform(random, 0.01, 1);
  return any_strides(random, Tensor::of(pick_from(random, floats_and()), shape, values));
}

Values spread(const Tensor& tensor, const Shape& shape) {
  const Values own = tensor.values();
  Values all(element_count(shape));
  for (Index i = 0; double& value : all) value = own[ravel(unravel(i++, shape), tensor.shape())];
  return all;
}

void expect_kl_reference(Random& random, const Shape& shape) {
  const bool whole_self = coin(random);
  const KlDiv call{operand(random, shape, whole_self), operand(random, shape, !whole_self),
                   static_cast<Reduction>(pick(random, 0, 3)), coin(random)};
  const Tensor incoming = operand(random, call.reduction == Reduction::none ? shape : Shape{}, false);
  const Values x = spread(call.self, shape);
  const Values t = spread(call.target, shape);
  const Values g = spread(incoming, shape);
  const Shape divisors{1, std::ssize(x), 1, shape.empty() ? 1 : shape[0]};
  const double divisor = divisors[static_cast<int>(call.reduction)];
  Values terms;
  Values slopes(call.self.count());
  for (Index i = 0; i < std::ssize(x); ++i) {
    const double probability = call.log_target ? std::exp(t[i]) : t[i];
    terms.push_back(probability * ((call.log_target ? t[i] : std::log(t[i])) - x[i]) / divisor);
    slopes[ravel(unravel(i, shape), call.self.shape())] -= g[i] * probability / divisor;
  }
  if (call.reduction != Reduction::none) terms = {std::accumulate(terms.begin(), terms.end(), 0.0)};
  EXPECT_TRUE(matches(loss(call, coin(random) ? DType::float32 : DType::float64), terms, 10));
  EXPECT_TRUE(matches(gradient({incoming, call.self, call.target, call.reduction, call.log_target}), slopes));
}

TEST(KlDiv, ForwardAndBackwardMatchADoubleReference) {
  for_each_trial(150, [](Random& random) { expect_kl_reference(random, random_shape(random, 8)); });
  Random random(4);
  for (int trial = 0; trial < 2; ++trial) expect_kl_reference(random, {3, 50'001});
}

TEST(KlDiv, TheLogarithmIsRightToItsLastPlacesAtEveryMagnitude) {
  for_each_instruction_set([] {
    Random random(26);
    Values targets;
    for (int i = 0; i < 20'000; ++i)
      targets.push_back(
          static_cast<float>(i % 2 == 0 ? uniform(random, 0.5, 2) : std::exp2(uniform(random, -125, 100))));
    const Shape shape{std::ssize(targets)};
    const Tensor out(DType::float32, shape);
    execute(cpu_backend(),
            KlDiv{.self = floats({1}, {0}),
                  .target = floats(shape, targets),
                  .reduction = Reduction::none,
                  .out = out},
            {});
    const Values losses = out.values();
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const double exact = targets[i] * std::log(targets[i]);
      ASSERT_NEAR(losses[i], exact, 0x1p-22 * std::abs(exact)) << targets[i];
    }
  });
}

TEST(KlDiv, BackwardIsTheAdjointOfTheLinearPart) {
  Random random(5);
  const Tensor x = random_tensor(random, DType::float64, {3, 1});
  const Tensor target = Tensor::of(DType::float64, {4}, {0.1, 0.2, 0.3, 0.4});
  const Tensor g = random_tensor(random, DType::float64, {3, 4});
  const auto inner = [](const Tensor& a, const Tensor& b) {
    const Values left = a.values();
    return std::inner_product(left.begin(), left.end(), b.values().begin(), 0.0);
  };
  const auto weighted = [&](const Tensor& self) {
    return inner(g, loss({self, target, Reduction::none}, DType::float64));
  };
  EXPECT_NEAR(weighted(x) - weighted(floats({3, 1}, {0, 0, 0})),
              inner(x, gradient({g, x, target, Reduction::none})), 1e-9);
}

Tensor ramp(const Scalar& start, const Scalar& end, Index steps, DType dtype) {
  return result_of(Linspace{start, end, steps}, &Linspace::out, dtype);
}

TEST(Linspace, WorkedExamples) {
  for_each_instruction_set([] {
    EXPECT_TRUE(same_bits(
        ramp({0}, {1}, 8, DType::float32),
        floats({8}, {0, 0.14285715, 0.2857143, 0.42857146, 0.57142854, 0.71428573, 0.85714287, 1})));
    EXPECT_THAT(ramp({0}, {10}, 4, DType::int32).values(), ElementsAre(0, 3, 6, 10));
    EXPECT_THAT(ramp({-5}, {5}, 4, DType::int32).values(), ElementsAre(-5, -1, 1, 5));
    EXPECT_THAT(ramp({0.9}, {3.9}, 5, DType::int32).values(), ElementsAre(0, 0, 1, 2, 3));
    for (const DType dtype : {DType::complex64, DType::complex128}) {
      EXPECT_TRUE(
          same_bits(ramp({1, 2, dtype}, {3, -2, dtype}, 3, dtype), complex_row(dtype, {1, 2, 2, 0, 3, -2})));
    }
    EXPECT_THAT(ramp({4}, {9}, 1, DType::float16).values(), ElementsAre(4));
    EXPECT_THAT(ramp({4}, {9}, 0, DType::uint8).values(), IsEmpty());
  });
}

TEST(Linspace, SpansTheWholeRangeOfItsType) {
  for (const auto& [dtype, end] : {std::pair{DType::float32, 0x1p127}, {DType::float64, 0x1p1023}}) {
    EXPECT_THAT(ramp({-end}, {end}, 5, dtype).values(), ElementsAre(-end, -end / 2, 0, end / 2, end));
    EXPECT_THAT(ramp({-end}, {end}, 2, dtype).values(), ElementsAre(-end, end));
  }
}

TEST(Linspace, IsEvenAndEndsExactly) {
  for_each_trial(60, [](Random& random) {
    const DType dtype =
        pick_from(random, floats_and({DType::uint8, DType::int8, DType::int16, DType::int64}));
    const Values ends = random_tensor(random, dtype, {2}).values();
    const Index steps = pick(random, 0, 9) == 0 ? 4099 : 1 + pick_from(random, awkward_lengths);
    Values expected;
    for (Index i = 0; i < steps; ++i) expected.push_back(std::lerp(ends[0], ends[1], i / (steps - 1.0)));
    const Tensor out = ramp({ends[0]}, {ends[1]}, steps, dtype);
    EXPECT_TRUE(is_integer(dtype) ? near(out.values(), expected, 1 + 1e-9) : matches(out, expected));
    EXPECT_THAT(ends, ElementsAre(out.values().front(), out.values().back()));
  });
}

}  // namespace
}  // namespace voxscope::testing
