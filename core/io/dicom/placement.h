#pragma once

#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// Sets the slice's position, orientation, spacing and thickness from its elements.
void read_placement(Slice& slice);

/// Dose grids and nuclear medicine give the first frame's position alone, and the others as distances from
/// it. Frames with no such distances are a film.
void place_along_normal(std::vector<Slice>& frames);

}  // namespace voxscope::dicom
