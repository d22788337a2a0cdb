#pragma once

#include <optional>
#include <string_view>

#include "core/data/tensor.h"

namespace voxscope {

/// What three components are when no marker in the stream says.
enum class JpegColours {
  ycbcr,
  rgb,
  untouched,  ///< Whatever the markers say. Lossless JPEG allows no conversion.
};

struct DecodedJpeg {
  /// (y, x, channels), as uint8 up to 8 bits and uint16 above.
  Tensor pixels;
  int orientation = 1;
};

/// Baseline, progressive, 12-bit and lossless JPEG. Refuses any sign of damage, and a shape other than
/// `expected`, before allocating.
DecodedJpeg decode_jpeg(std::string_view bytes, JpegColours colours,
                        const std::optional<Shape>& expected = {});

}  // namespace voxscope
