#pragma once

#include <string>
#include <vector>

#include "ops/analysis/compare/comparison.h"

namespace voxscope {

struct Cause {
  /// flip-x, flip-y, flip-z, flip-channels, axis-swap, shift, gain-offset, truncation, rounding, float16,
  /// bfloat16, float32, constant, border, slice, non-finite or geometry.
  std::string id;
  /// A sentence. Causes that only explain the result together share theirs.
  std::string evidence;
};

/// Why a comparison of these two failed, likeliest first. Empty if it did not fail, or if nothing explains
/// it. It may read both images several times.
std::vector<Cause> find_causes(const SourcePtr& result, const SourcePtr& reference,
                               const Comparison& comparison, const Context& context = {});

}  // namespace voxscope
