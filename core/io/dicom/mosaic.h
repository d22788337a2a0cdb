#pragma once

#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// The slices that are tiled in a Siemens mosaic or a UIH grid. Any other picture is its own only tile.
std::vector<Slice> tiles_of(const Slice& picture);

}  // namespace voxscope::dicom
