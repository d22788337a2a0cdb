#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/data/context.h"
#include "core/data/tensor.h"

// OpenCV's codecs, in memory and in silence. Pixels are contiguous (y, x, channels): grey, RGB or RGBA.
namespace voxscope {

/// The pixels as they are stored, whatever EXIF says. `dtype` and `shape` come from the picture's header.
Tensor decode_picture(std::string_view bytes, std::string_view format, DType dtype, const Shape& shape,
                      const Context& context);

/// `settings` are OpenCV's pairs of a flag and its value.
std::string encode_picture(const Tensor& pixels, const std::string& extension,
                           const std::vector<int>& settings);

}  // namespace voxscope
