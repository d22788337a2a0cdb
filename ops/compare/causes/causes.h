#pragma once

#include <string>
#include <vector>

#include "ops/compare/judge/comparison.h"

namespace voxscope {

/// Causes that are alike, as the manual lists them.
struct CauseKind {
  std::vector<std::string> ids;
  std::string found_when;
  /// What to try if it is the likeliest. May be empty.
  std::string advice;
};

const std::vector<CauseKind>& cause_kinds();

/// Why a comparison of these two failed, likeliest first. Empty if it did not fail, or if nothing explains
/// it. It may read both images several times.
std::vector<Cause> find_causes(const SourcePtr& result, const SourcePtr& reference,
                               const Comparison& comparison, const Context& context = {});

struct NoisyCauses {
  /// With the tolerance at which the causes were found.
  Comparison comparison;
  std::vector<Cause> causes;
};

/// The same for a pair with a relative error of up to `noise` from elsewhere. Only errors that stand out
/// from that are explained.
NoisyCauses find_causes_in_noise(const SourcePtr& result, const SourcePtr& reference, CompareOptions options,
                                 double noise, const Context& context = {});

}  // namespace voxscope
