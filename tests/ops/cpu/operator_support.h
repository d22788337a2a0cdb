#pragma once

#include <cmath>
#include <numeric>

#include "ops/contract/checks.h"
#include "ops/cpu/cpu_backend.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {

inline constexpr double nan = NAN;
inline constexpr double infinity = INFINITY;

/// Lengths on both sides of every vector size.
inline const std::vector<Index> awkward_lengths{1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 70};

inline Tensor floats(const Shape& shape, const Values& values) {
  return Tensor::of(DType::float32, shape, values);
}

/// float32 values that count up from `first`.
inline Tensor counting(const Shape& shape, double first = 1) {
  Values values(element_count(shape));
  std::iota(values.begin(), values.end(), first);
  return floats(shape, values);
}

/// Up to `most_rank` axes, of which one is of an awkward length.
inline Shape random_shape(Random& random, int most_rank) {
  Shape shape(pick(random, 0, most_rank));
  for (Index& extent : shape) extent = pick(random, 1, shape.size() > 4 ? 2 : 4);
  if (!shape.empty()) shape[pick(random, 0, std::ssize(shape) - 1)] = pick_from(random, awkward_lengths);
  return shape;
}

inline bool coin(Random& random) {
  return pick(random, 0, 1) == 1;
}

/// Half the time with odd strides.
inline Tensor any_strides(Random& random, const Tensor& tensor) {
  return coin(random) ? scattered(random, tensor) : tensor;
}

/// Few different values, so that there are ties; for floats also NaN, infinities and both zeros.
inline Tensor tied_tensor(Random& random, DType dtype, const Shape& shape) {
  Values choices = random_tensor(random, dtype, {pick(random, 1, 12)}).values();
  if (is_floating(dtype) && coin(random))
    choices.append_range(Values{nan, -nan, infinity, -infinity, 0.0, -0.0});
  Values values(element_count(shape));
  for (double& value : values) value = pick_from(random, choices);
  return Tensor::of(dtype, shape, values);
}

/// The index on each axis of row-major element `element`.
inline Shape unravel(Index element, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    index[axis] = element % shape[axis];
  return index;
}

/// The reverse, where `shape` may lack leading axes, or have extent 1 for any index.
inline Index ravel(const Shape& index, const Shape& shape) {
  Index element = 0;
  for (auto i = index.end() - std::ssize(shape); const Index extent : shape) {
    element = element * extent + *i++ % extent;
  }
  return element;
}

/// Allocates the output with any strides, runs the call, and returns the output.
template <class Operator>
Tensor result_of(Operator call, Tensor Operator::* output, DType dtype = DType::float32) {
  static Random random(1);
  call.*output = any_strides(random, Tensor(dtype, output_shape(call)));
  execute(cpu_backend(), call);
  return call.*output;
}

/// Within the rounding of `actual`'s dtype, relative to the largest finite value expected.
inline ::testing::AssertionResult matches(const Tensor& actual, const Values& expected, double slack = 1) {
  double scale = 1;
  for (const double value : expected) scale = std::max(scale, std::isfinite(value) ? std::abs(value) : 0);
  const DType dtype = actual.dtype();
  const double wide = dtype == DType::float64 ? 1e-12 : 1e-6 * slack;
  const double narrow = dtype == DType::float16 ? 6e-4 : 4.1e-3;
  return near(actual.values(), expected, scale * (size_of(dtype) == 2 ? narrow : wide))
         << ", " << name(dtype) << describe(actual.shape()) << " on " << instruction_set();
}

/// Runs `trial` with the same random numbers on each instruction set, until something fails.
inline void for_each_trial(int trials, const std::function<void(Random&)>& trial) {
  for_each_instruction_set([&] {
    Random random(trials);
    for (int i = 0; i < trials && !::testing::Test::HasFailure(); ++i) trial(random);
  });
}

}  // namespace voxscope::testing
