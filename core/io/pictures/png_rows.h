#pragma once

#include "core/data/context.h"
#include "core/io/pictures/codecs.h"

// A PNG's rows, filtered and deflated. ISA-L on several threads is many times as fast as the zlib in libpng.
namespace voxscope {

/// The content of the IDAT chunks, for contiguous (y, x, channels) pixels.
std::string pack_png_rows(const Tensor& pixels, const Context& context);

/// The pixels of a whole `file`. Null if it is indexed, interlaced, of fewer than 8 bits or in any way
/// unsound, which libpng then deals with.
Tensor unpack_png_rows(std::string_view file, const PngHeader& header, const Context& context);

}  // namespace voxscope
