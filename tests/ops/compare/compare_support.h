#pragma once

#include <cmath>

#include "ops/compare/judge/comparison.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {

using Formula = std::function<double(Index x, Index y, Index z)>;

/// An integer dtype takes the nearest whole number.
inline Image image_from(const Index3& size, DType dtype, const Formula& formula) {
  Values values;
  for (Index z = 0; z < size[2]; ++z) {
    for (Index y = 0; y < size[1]; ++y) {
      for (Index x = 0; x < size[0]; ++x)
        values.push_back(is_floating(dtype) ? formula(x, y, z) : std::round(formula(x, y, z)));
    }
  }
  return image_of(Tensor::of(dtype, {1, 1, size[2], size[1], size[0]}, values));
}

/// Repeats the edges outwards.
inline Formula voxels_of(const Image& image) {
  return [values = image.voxels.values(), size = image.info.size](Index x, Index y, Index z) {
    const auto clamped = [&](Index i, int axis) { return std::clamp<Index>(i, 0, size[axis] - 1); };
    return values[(clamped(z, 2) * size[1] + clamped(y, 1)) * size[0] + clamped(x, 0)];
  };
}

inline Image noise_image(Random& random, const Index3& size, DType dtype, double low = -1000,
                         double high = 1000) {
  return image_from(size, dtype, [&](Index, Index, Index) { return uniform(random, low, high); });
}

/// Waves of about `height` with no symmetry.
inline Image smooth_image(Random& random, const Index3& size, DType dtype, double height = 300) {
  std::array<Vec3, 5> waves{};
  for (Vec3& wave : waves) std::ranges::generate(wave, [&] { return uniform(random, -0.45, 0.45); });
  return image_from(size, dtype, [&](Index x, Index y, Index z) {
    double sum = 0;
    for (const Vec3& wave : waves) sum += std::sin(dot(wave, to_vec3({x, y, z})) + 40 * wave[0]);
    return height * sum;
  });
}

inline Image mapped(const Image& image, DType dtype, const std::function<double(double)>& change) {
  return image_from(image.info.size, dtype,
                    [&, at = voxels_of(image)](Index x, Index y, Index z) { return change(at(x, y, z)); });
}

inline double as_float16(double value) {
  return static_cast<double>(static_cast<Float16>(value));
}

inline double as_bfloat16(double value) {
  return static_cast<double>(static_cast<BFloat16>(static_cast<float>(value)));
}

inline double truncated(double value) {
  return std::trunc(value);
}

inline Comparison compared(const Image& result, const Image& reference, const CompareOptions& options = {}) {
  return compare(array_source(result), array_source(reference), options);
}

}  // namespace voxscope::testing
