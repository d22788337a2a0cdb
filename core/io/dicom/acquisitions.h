#pragma once

#include "core/io/dicom/parts.h"

namespace voxscope::dicom {

/// Splits slices that lie alike into volumes. Acquisitions on the same positions are frames of one, and those
/// that continue each other are one. Those that overlap or interleave are several.
std::vector<Part> split_by_acquisition(Part part);

}  // namespace voxscope::dicom
