#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/data/dtype.h"

namespace voxscope::cpu {

/// A straight line of samples through a contiguous block of a volume. The arrays are x, y, z. Sample i lies
/// at `start + (first + i) * step` in the whole volume, in double, so cutting a line does not move its
/// samples.
struct SampleLine {
  std::array<double, 3> start;
  std::array<double, 3> step;
  Index first;
  Index count;
  std::array<double, 3> volume_size;
  std::array<double, 3> block_corner;
  std::array<double, 3> block_size;
  double edge_tolerance;
};

/// Each sample's nearest element of the block, or -1 outside the volume.
void locate_nearest(const SampleLine& line, std::int32_t* elements);

/// With 2 taps an axis for linear and 4 for cubic. The block is float32 or float64.
void interpolate_line(const SampleLine& line, int taps, DType dtype, const std::byte* block, double fill,
                      double* values);

}  // namespace voxscope::cpu
