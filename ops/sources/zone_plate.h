#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/data/image.h"

namespace voxscope {

/// Rings from 0 to 1. Their frequency grows from 0 at the centre to one cycle in two voxels at the ends of
/// the longest axis.
inline double zone_plate_at(const Index3& voxel, const Index3& size) {
  const Vec3 offset = to_vec3(voxel) - 0.5 * (to_vec3(size) - Vec3{1, 1, 1});
  return (1 +
          std::cos(std::numbers::pi / static_cast<double>(std::ranges::max(size)) * dot(offset, offset))) /
         2;
}

}  // namespace voxscope
