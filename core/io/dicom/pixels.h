#pragma once

#include "core/data/tensor.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// A slice's values, through its Modality LUT if it has one, or its RGB colours, as a contiguous (channels,
/// y, x) tensor. No slope or intercept is applied.
Tensor read_pixels(const Slice& slice);

}  // namespace voxscope::dicom
