#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "core/data/context.h"
#include "core/data/error.h"
#include "core/data/image.h"

namespace voxscope::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

using Random = std::mt19937_64;
using Values = std::vector<double>;

std::vector<std::string> texts_of(const Notices& notices);

/// From `low` to `high`, both included.
Index pick(Random& random, Index low, Index high);
double uniform(Random& random, double low, double high);

template <class T>
T pick_from(Random& random, const std::vector<T>& items) {
  return items[pick(random, 0, std::ssize(items) - 1)];
}

/// Noise within 0 to 100, or -100 to 100 if the dtype has a sign.
Tensor random_tensor(Random& random, DType dtype, const Shape& shape);

/// The same elements in a view with shuffled axes, gaps and an offset.
Tensor scattered(Random& random, const Tensor& tensor);

/// One row of voxels, 1 mm apart.
Image row_image(const Values& values, DType dtype = DType::float32);

/// Rotated about all three axes, with unequal spacing and an origin off zero.
Geometry oblique_geometry();

::testing::AssertionResult same_bits(const Tensor& actual, const Tensor& expected);

/// Within `tolerance`, with NaN matching NaN and each infinity itself.
::testing::AssertionResult near(const Values& actual, const Values& expected, double tolerance);
::testing::AssertionResult near(const Vec3& actual, const Vec3& expected, double tolerance);

inline Context on_threads(int threads) {
  return {.resources = make_resources({.threads = threads})};
}

/// No image has room to stay in memory.
inline Context in_tiny_memory() {
  return {.resources = make_resources({.memory_bytes = 1})};
}

/// The message of the Error that `work` throws, with options as flags, or "no error".
std::string error_of(const std::function<void()>& work);

}  // namespace voxscope::testing
