#pragma once

#include "core/io/dicom/masks.h"
#include "core/io/dicom/stack.h"
#include "core/io/dicom/study.h"

// The two objects that labels go back to a clinic as. The masks are on the scan's grid, and their labels are
// the numbers to write.
namespace voxscope::dicom {

/// Along the normal, which a gantry tilt makes less than the spacing.
inline double slice_step(const Geometry& geometry) {
  return geometry.voxel_volume() / length(cross(geometry.axes[0], geometry.axes[1]));
}

/// The class and the instance of the scan's slice `z`, and its frame in a file of several.
Attributes citation_of(const Stack& scan, Index z);

/// The same for each file of the scan's first volume.
std::vector<Attributes> citations_of(const Stack& scan);

Attributes segmentation_attributes(const std::vector<Mask>& masks, const Stack& scan, const Study& study,
                                   const Context& context);
Attributes structure_set_attributes(const std::vector<Mask>& masks, const Stack& scan, const Study& study,
                                    const Context& context);

}  // namespace voxscope::dicom
