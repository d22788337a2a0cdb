#pragma once

#include "core/data/source.h"
#include "core/io/dicom/planes.h"

// A voxel is inside a structure if its centre is: by even-odd crossing within a plane, with half-open edges.
namespace voxscope::dicom {

/// Whether two structures share more than an edge, along any row of `grid`.
bool overlap_on(const Solids& solids, const Grid& grid, const Context& context);

/// Draws each solid as the segment of `info` in the same place, when its voxels are asked for. It can be
/// drawn on any other grid too.
SourcePtr drawn_source(std::shared_ptr<const Solids> solids, ImageInfo info);

}  // namespace voxscope::dicom
