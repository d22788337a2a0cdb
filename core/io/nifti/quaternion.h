#pragma once

#include "core/data/geometry.h"

namespace voxscope::nifti {

/// A qform's rotation: the last three parts of a unit quaternion, whose first part is not negative.
struct Quaternion {
  Vec3 bcd{};
  /// The z axis is reversed.
  bool left_handed = false;
};

std::array<Vec3, 3> unit_axes_of(const Quaternion& quaternion);
/// The axes must be at right angles.
Quaternion quaternion_of(const std::array<Vec3, 3>& axes);

}  // namespace voxscope::nifti
