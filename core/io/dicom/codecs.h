#pragma once

#include <string_view>

#include "core/data/tensor.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// A compressed frame, of `file.shape()` with any strides. It holds the stored bits, as `file.dtype` or as
/// unsigned integers that may be narrower.
Tensor decompress(std::string_view bytes, const ImageFile& file);

}  // namespace voxscope::dicom
