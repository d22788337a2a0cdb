#pragma once

#include <string>
#include <vector>

#include "app/library/scene/layer_case.h"
#include "core/pipeline/evaluator.h"

namespace voxscope {

/// A layer's steps, set up. No voxel is computed until it is read.
struct LayerResult {
  Layer layer;
  /// As it takes them in its case, up to the first that fails.
  Pipeline steps;
  /// One for each step before the first that fails. A step that only measures passes its input on,
  /// unmeasured.
  std::vector<Outcome> outcomes;
  /// Of the step after the last outcome. Empty if there is none.
  std::string error;
  /// For each of the layer's own steps that was reached, its place among those.
  std::vector<std::size_t> places;
  /// What its case left out for it.
  Notices notices;

  const SourcePtr& input_of(std::size_t step) const {
    return step == 0 ? layer.source : outcomes.at(step - 1).image;
  }
  const SourcePtr& image() const { return input_of(outcomes.size()); }
};

/// What a scan opens with: a resample that changes nothing but its type.
Pipeline starting_steps(const ImageInfo& scan);

/// One that keeps some regions, and runs each step where it asks to be run.
std::shared_ptr<Evaluator> make_evaluator(const Context& context);

/// The voxels of the layer that has no file.
SourcePtr make_phantom(const Context& context);

/// Whether labels were drawn on the voxels of a scan, in whatever order they are stored.
bool is_drawn_on(const ImageInfo& labels, const ImageInfo& scan);

/// One result for each layer, in their order.
std::vector<LayerResult> set_up_layers(const Layers& layers, Device device, Evaluator& evaluator,
                                       const Context& context);

}  // namespace voxscope
