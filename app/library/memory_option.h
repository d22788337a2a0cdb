#pragma once

#include <string>

#include "core/base/index.h"

// The --memory option of both programs.
namespace voxscope {

constexpr auto memory_help =
    "The memory that images may take, such as 512M or 8G. Larger ones are read and written in slabs. The "
    "default is three quarters of the machine's.";

/// From bytes, or from a number with K, M, G or T in powers of 1024.
Index memory_size(const std::string& size);

}  // namespace voxscope
