#pragma once

#include <vector>

#include "core/pipeline/filter_spec.h"

namespace voxscope {

struct Step {
  /// Specs live as long as the program.
  const FilterSpec* filter = nullptr;
  Settings settings;
  bool enabled = true;
  /// The extra output to pass on instead of the filter's main one, if any.
  std::string output;
  /// A matter of the machine and not of the result, so it is never saved.
  Device device = Device::automatic;

  bool operator==(const Step&) const = default;
};

/// Each step takes the image of the one before.
using Pipeline = std::vector<Step>;

/// What a layer that follows another did in the window: these steps, and then the move to the other's grid.
struct Follower {
  Kind kind = Kind::labels;
  Pipeline steps;
  /// How it is resampled on that move.
  std::string method = "auto";
};

}  // namespace voxscope
