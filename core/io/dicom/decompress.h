#pragma once

#include <string_view>

#include "core/data/tensor.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

struct Frame {
  /// (samples, y, x), with any strides. The dtype may be narrower than the file's, or differ from it in sign.
  Tensor planes;
  /// The samples are still Y, Cb and Cr.
  bool ycbcr = false;
  /// The stream gave numbers, not bits that Bits Stored has yet to be applied to.
  bool is_final = false;
};

/// Decodes one encapsulated frame. Any number of threads may call it at once.
Frame decompress(std::string_view bytes, const SliceFile& file);

/// One uint8 plane from a stream of bits, lowest first, that starts `first_bit` bits into `bytes`.
Tensor unpack_bits(std::span<const std::byte> bytes, Index first_bit, const SliceFile& file);

/// The (samples, y, x) view of a frame's samples as they are stored.
Tensor as_planes(const Tensor& stored, const SliceFile& file, bool planar);

}  // namespace voxscope::dicom
