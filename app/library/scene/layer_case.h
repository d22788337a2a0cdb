#pragma once

#include "app/library/case.h"
#include "core/document/layer.h"

// A layer and those that follow it are one Case.
namespace voxscope {

struct StepPlace {
  LayerId layer = no_layer;
  std::size_t position = 0;

  auto operator<=>(const StepPlace&) const = default;
};

struct LayerCase {
  Case subject;
  /// The layers that are the first of its roles. Any further role is a file that a step uses.
  std::vector<LayerId> layers;
  /// For each role.
  std::vector<Origin> origins;
  /// For each step.
  std::vector<StepPlace> owners;

  const std::string& role_of(LayerId layer) const;
};

/// The case that `layer` is in. A follower's steps up to its last resample come before its leader's, and the
/// rest after them. Wherever a step uses an open layer, it names it by role.
LayerCase case_of(const Layers& layers, const Layer& layer);

/// For other subjects with the same roles.
Recipe recipe_of(const LayerCase& made);

/// Gives the steps of a recipe to a layer and to those that follow it.
void apply_recipe(Layers& layers, LayerId leader, const Recipe& recipe);

/// The layers that it could follow. There are none if another follows it.
std::vector<LayerId> possible_leaders(const Layers& layers, const Layer& layer);

}  // namespace voxscope
