#pragma once

#include <array>

#include "core/base/index.h"

namespace voxscope::cpu {

/// The rows of a displacement field on either side of a row, along one axis of its grid.
struct FieldNeighbours {
  std::array<const float*, 3> before;
  std::array<const float*, 3> after;
  /// One over the number of voxels between the two.
  float inverse_distance;
  /// One step along that axis, in the field's components.
  std::array<float, 3> step;
};

/// The determinant of each voxel's steps plus the differences of its neighbours, times `scale`. Returns the
/// lowest, or NaN if any is not finite.
float jacobian_row(const std::array<FieldNeighbours, 3>& axes, float scale, Index count, float* determinants);

}  // namespace voxscope::cpu
