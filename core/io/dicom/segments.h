#pragma once

#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// The names, colours and coded anatomy that a segmentation lists, sorted. Each label is its segment's
/// number.
std::vector<Segment> listed_segments(const SliceFile& file);

}  // namespace voxscope::dicom
