#pragma once

#include "core/data/dtype.h"

namespace voxscope::cpu {

/// Where a value is above `best`, or is the first that is not NaN, it becomes the best, and `index` the
/// winner.
void keep_larger(DType dtype, const std::byte* values, float index, Index count, float* best, float* winners);
void keep_larger(DType dtype, const std::byte* values, double index, Index count, double* best,
                 double* winners);

}  // namespace voxscope::cpu
