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
  std::array<bool, 3> ties_down;
};

/// A position this near to a voxel is on it.
constexpr double voxel_tolerance = 1e-8;

/// Each sample's nearest element of the block, or -1 outside the volume.
void locate_nearest(const SampleLine& line, std::int32_t* elements);

/// With 2 taps an axis for linear and 4 for cubic. The block is float32 or float64.
void interpolate_line(const SampleLine& line, int taps, DType dtype, const std::byte* block, double fill,
                      double* values);

/// The bits of `interpolate_line` with 2 taps, several times as fast, for a float32 block and a line that
/// stays between voxels: nothing is clamped or gathered. Along y or z the volume may also be one voxel thick.
void interpolate_interior(const SampleLine& line, const float* block, double* values);

}  // namespace voxscope::cpu
