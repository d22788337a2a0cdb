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

/// The smallest grid along the patient's axes that holds the input's voxels, with their spacing and order.
ImageInfo straightened(const ImageInfo& input);

/// Where `input` lies in the space of `reference`. Two arrays without a geometry fill the same extent.
/// Refuses an array beside an image that has one.
Geometry geometry_beside(const ImageInfo& input, const ImageInfo& reference);

/// The grid that the resample filter's spacing, size or scale and its anchor ask for.
ResampleGrid resample_grid(const ImageInfo& input, const Settings& settings);

}  // namespace voxscope
