#pragma once

#include "core/data/error.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// Sorts the slices at each position so that number `i` of each belongs to frame `i`. A last frame that is
/// incomplete is left out, and slices that do not make whole frames otherwise are refused.
void order_frames(std::vector<std::vector<Slice>>& positions, Notices& notices);

/// The seconds between the sorted slices of one position. 0 unless they are a series in time.
double frame_step(const std::vector<Slice>& repeats);

}  // namespace voxscope::dicom
