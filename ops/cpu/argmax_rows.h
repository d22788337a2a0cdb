#pragma once

#include "core/base/index.h"

namespace voxscope::cpu {

/// Where a value is above `best`, or is the first that is not NaN, it becomes the best, and `index` the
/// winner.
void keep_larger(const float* values, float index, Index count, float* best, float* winners);
void keep_larger(const double* values, double index, Index count, double* best, double* winners);

}  // namespace voxscope::cpu
