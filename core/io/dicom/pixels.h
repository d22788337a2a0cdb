#pragma once

#include "core/data/tensor.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// A slice's stored values, or its RGB colours, as a contiguous (channels, y, x) tensor. Not yet rescaled.
Tensor read_pixels(const Slice& slice);

}  // namespace voxscope::dicom
