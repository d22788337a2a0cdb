#pragma once

#include "app/library/comparing/comparing.h"
#include "ops/compare/networks/growth.h"

// What is said of one tensor of a network, whether it is from two dumps or from a rerun.
namespace voxscope {

/// By the rule for a single pair.
void record(const Comparison& comparison, TensorComparison& found);

/// By the rule for a network.
void record(const LayerError& layer, const Blame& blame, TensorComparison& found);

/// Adds the causes of a tensor that is at fault. Each of `inputs` is the result's and the reference's.
void explain_fault(const TensorPair& pair, const std::vector<TensorPair>& inputs, const DumpOptions& options,
                   TensorComparison& found, const Context& context);

/// Absent if the shapes differ, or no value does.
std::optional<TensorPictures> pictures_of(const TensorPair& pair, const Comparison& comparison,
                                          const Context& context);

}  // namespace voxscope
