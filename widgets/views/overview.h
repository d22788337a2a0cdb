#pragma once

#include "widgets/scene/preview.h"

namespace voxscope {

/// A small copy of a volume for the 3D view: cubic voxels along the patient's axes, as uint8.
struct Overview {
  Geometry geometry;
  /// (z, y, x)
  Tensor levels;
  /// From the middle to the farthest voxel that is bright enough to be seen.
  double radius_mm = 0;
};

/// The values that levels 0 and 255 stand for.
ValueRange overview_range(const Contrast& contrast);

/// The step of a copy with at most so many voxels a side, and no finer than `finest_share` of the image's
/// own.
double overview_step(const ImageInfo& info, double longest_side, double finest_share = 0.5);

/// Intensities become levels of `overview_range`, and are anti-aliased.
Overview overview_of_intensities(const ShownImage& image, const Display& display, double step,
                                 const Context& context);

/// Each label on show becomes its entry in the palette. An overlay's voxels become 1 below its clear values
/// and 2 above them.
Overview overview_of_regions(const ShownImage& image, const Display& display, const Context& context);

}  // namespace voxscope
