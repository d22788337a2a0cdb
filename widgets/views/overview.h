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
Window overview_range(const Contrast& contrast);

/// Intensities become levels of `overview_range`, and labels their entries in `label_colours`.
Overview make_overview(const ShownImage& image, const Display& display, const Context& context);

}  // namespace voxscope
