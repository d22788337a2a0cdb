#pragma once

#include "core/io/files/output_file.h"
#include "core/io/pictures/picture.h"

// The tables of the modules in core/codecs that decode pictures. Pixels are contiguous (y, x, channels).
namespace voxscope {

struct PngHeader {
  Index width = 0;
  Index height = 0;
  int bits = 8;
  /// 1 if the pixels are indices.
  Index channels = 1;
  bool indexed = false;
};

struct PngCodec {
  static constexpr auto module = "png";

  /// Fills `pixels` with the numbers that are stored, and returns the palette of an indexed picture.
  Palette (*decode)(std::string_view bytes, const Tensor& pixels);
  /// A whole file around `rows`, which are filtered and compressed already.
  void (*write)(const PngHeader& header, const Palette& palette, std::string_view rows, Sink& sink);
};

}  // namespace voxscope
