#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "core/data/region.h"

namespace voxscope {

/// Consecutive inputs along one axis, with their weights.
struct AxisRun {
  Index first = 0;
  std::vector<double> weights;

  Span span() const { return {first, first + std::ssize(weights)}; }
};

/// A box of inputs, as x, y, z. A voxel's weight is the product of its three.
using Footprint = std::array<AxisRun, 3>;

enum class Combination {
  sum,      ///< Of each value times its weight.
  largest,  ///< The weights mean nothing.
  vote,     ///< The value with the most weight.
  shape,    ///< The label whose signed distances have the greatest weighted sum.
};

/// Which input voxels a filter reads for each output voxel, from the tables that its kernel runs on.
struct Stencil {
  Combination combination = Combination::sum;
  /// Absent where the output lies beyond the input, and takes the fill value.
  std::function<std::optional<Footprint>(const Index3& output)> footprint;
  /// Inputs without data have no weight, and colours weigh as much as their alpha.
  bool skips_missing = false;
};

}  // namespace voxscope
