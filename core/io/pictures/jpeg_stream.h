#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "core/data/tensor.h"

// JPEG streams, whether they are files or the frames of a DICOM file.
namespace voxscope {

struct JpegHeader {
  /// (y, x, samples).
  Shape shape;
  int bits = 0;
  bool lossless = false;
  /// Whether three samples are Y, Cb and Cr, if the stream shows it.
  std::optional<bool> ycbcr;
  std::string_view exif;
  /// The segments that decoding needs, to the end of the first scan's header.
  std::string tables;
  /// All that follows them.
  std::string_view scans;
};

/// None if there is no header, or it claims more pixels than the stream can hold. It refers to `bytes`.
std::optional<JpegHeader> read_jpeg_header(std::string_view bytes);

/// Contiguous pixels of `header.shape`, as uint8 or uint16, or the decoder's words for the damage. With
/// `ycbcr`, the samples are turned into RGB.
std::expected<Tensor, std::string> decode_jpeg_pixels(const JpegHeader& header, bool ycbcr);

}  // namespace voxscope
