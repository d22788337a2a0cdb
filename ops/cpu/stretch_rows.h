#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/cpu/flat.h"

namespace voxscope::cpu {

/// Cuts up to a run of elements into stretches whose bits are equal. Gives the end of each, and returns how
/// many there are.
Index find_stretches(DType dtype, const std::byte* row, Index count, Run<std::int32_t>& ends);

}  // namespace voxscope::cpu
