#pragma once

#include "core/data/context.h"
#include "core/data/tensor.h"

namespace voxscope {

/// Passes `make(0)` to `make(count - 1)` to `take` in order, and makes each while the one before is taken.
void overlap(Index count, const Context& context, const std::function<Tensor(Index)>& make,
             const std::function<void(Index, const Tensor&)>& take);

}  // namespace voxscope
