#pragma once

#include <string_view>

#include "core/data/tensor.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

struct Frame {
  /// Of `file.shape()`, with any strides. Unsigned integers, which may be narrower than `file.dtype`.
  Tensor bits;
  /// The samples are Y, Cb and Cr. A lossy JPEG stream's own markers overrule the DICOM header on this.
  bool ycbcr = false;
};

/// Decodes one compressed frame with GDCM. Any number of threads may call it at once.
Frame decompress(std::string_view bytes, const SliceFile& file);

}  // namespace voxscope::dicom
