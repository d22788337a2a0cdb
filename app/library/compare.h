#pragma once

#include "ops/analysis/compare/causes.h"

namespace voxscope {

struct ComparisonResult {
  Comparison comparison;
  /// Empty if they match, or if no cause is found.
  std::vector<Cause> causes;
};

/// Judges every voxel, and then looks for why they differ.
ComparisonResult compare_images(const SourcePtr& result, const SourcePtr& reference,
                                const CompareOptions& options = {}, const Context& context = {});

}  // namespace voxscope
