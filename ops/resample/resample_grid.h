#pragma once

#include <array>

#include "core/pipeline/parameter.h"
#include "ops/contract/axis_map.h"

namespace voxscope {

/// A new grid along the input's own axes.
struct ResampleGrid {
  Index3 size;
  Geometry geometry;
  /// For x, y and z.
  std::array<Sampling, 3> samplings;
};

/// As a header gives it.
Vec3 stored_spacing(const ImageInfo& input);

/// The smallest grid along the patient's axes that holds the input's voxels once they have moved. It has
/// their spacing, and the input's order of storage.
ImageInfo straight_around(const ImageInfo& input, const Geometry& motion = {});

/// Where `input` lies in the space of `reference`. Two arrays without a geometry fill the same extent.
/// Refuses an array beside an image that has one.
Geometry geometry_beside(const ImageInfo& input, const ImageInfo& reference);

/// The grid that the resample filter's spacing, size or scale and its anchor ask for.
ResampleGrid resample_grid(const ImageInfo& input, const Settings& settings);

}  // namespace voxscope
