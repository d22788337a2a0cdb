#pragma once

#include <string_view>

#include "core/data/tensor.h"

namespace voxscope {

/// Writes light grey text around a point of a contiguous (rows, columns, 3) picture of bytes. It knows the
/// patient's six sides, and what "x = 12" needs, so a snapshot depends on no font.
void write_centred(const Tensor& pixels, std::string_view words, Index x, Index y);

}  // namespace voxscope
