#pragma once

#include "core/io/dicom/masks.h"

namespace voxscope::dicom {

/// Corners of voxels as x and y, where (0, 0) is half a voxel before the first centre.
using Loop = std::vector<std::array<Index, 2>>;

/// One loop along the voxels' edges for each connected piece of a slice. A hole is joined to it by a cut of
/// no width, a keyhole, so no loop lies within another's area.
std::vector<Loop> outline(const std::vector<Run>& runs);

}  // namespace voxscope::dicom
