#pragma once

#include <cstdint>

namespace [[gnu::visibility("default")]] voxscope {

/// Sizes, indices and strides are signed and 64-bit everywhere.
using Index = std::int64_t;

}  // namespace voxscope
