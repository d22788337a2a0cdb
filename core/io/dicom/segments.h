#pragma once

#include "core/io/dicom/encoding.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// The names, colours and coded anatomy that a segmentation lists, sorted. Each label is its segment's
/// number.
std::vector<Segment> listed_segments(const SliceFile& file);

/// The item of that list which gives a segment back.
Attributes segment_attributes(const Segment& segment);

}  // namespace voxscope::dicom
