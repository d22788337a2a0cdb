#pragma once

#include <string>
#include <vector>

#include "core/document/layer.h"
#include "core/pipeline/evaluator.h"

namespace voxscope {

/// A layer's steps, set up. No voxel is computed until it is read.
struct LayerResult {
  Layer layer;
  /// The layer's steps, and then those that take it to its leader's grid if it has a leader.
  Pipeline steps;
  /// One for each step before the first that fails. A step that only measures passes its input on,
  /// unmeasured.
  std::vector<Outcome> outcomes;
  /// Of the step after the last outcome. Empty if there is none.
  std::string error;

  const SourcePtr& input_of(std::size_t step) const {
    return step == 0 ? layer.source : outcomes.at(step - 1).image;
  }
  const SourcePtr& image() const { return input_of(outcomes.size()); }
};

/// What a scan opens with: a resample that changes nothing but its type.
Pipeline starting_steps(const ImageInfo& scan);

/// One result for each layer, in their order.
std::vector<LayerResult> set_up_layers(const Layers& layers, Device device, Evaluator& evaluator,
                                       const Context& context);

}  // namespace voxscope
