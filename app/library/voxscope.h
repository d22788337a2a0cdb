#pragma once

// The whole of the library. Each of these headers starts with an example.

#include "app/library/batch.h"
#include "app/library/case.h"
#include "app/library/command.h"
#include "app/library/compare.h"
#include "app/library/open.h"
#include "app/library/run.h"

namespace [[gnu::visibility("default")]] voxscope {

/// "0.3.0".
std::string version();
/// The vectors that the kernels use on this processor: "AVX2".
std::string vector_instructions();

/// Refuses a device that is not there, so that no file is read for nothing.
void require_device(Device device);

/// Call it before `main` returns, once no work is running: CANN may crash if it is shut down later.
void shut_down();

constexpr auto memory_help =
    "The memory that images may take, such as 512M or 8G. Larger ones are read and written in slabs. The "
    "default is three quarters of the machine's.";

/// From bytes, or from a number with K, M, G or T in powers of 1024.
Index memory_size(const std::string& size);

}  // namespace voxscope
