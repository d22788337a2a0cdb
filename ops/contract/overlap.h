#pragma once

#include "core/data/tensor.h"

// Views that interleave without touching do not overlap. Strides too tangled to decide quickly count as if
// they did.
namespace voxscope {

/// Whether some byte belongs to both.
bool overlap(const Tensor& a, const Tensor& b);

/// Whether two indices lead to one element.
bool overlaps_itself(const Tensor& tensor);

}  // namespace voxscope
