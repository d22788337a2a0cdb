#pragma once

#include "ops/contract/axis_map.h"
#include "ops/contract/kernel.h"

// The axis maps of medical resampling. Coordinates are input indices: voxel i is centred on i.
namespace voxscope {

/// Evenly spaced samples along one axis of an input.
struct Sampling {
  Index input_size = 1;
  Index output_size = 1;
  double first = 0;
  double step = 1;
  /// How far a position may be off, in voxels.
  double uncertainty = 1e-8;
  /// Of two voxels that are equally near, the one with the lower index is the nearest.
  bool ties_down = false;

  /// A position within its uncertainty of a voxel's centre or edge is exactly there, so that ties all break
  /// the same way and a weight that should be zero is.
  double position(Index output) const;
};

AxisMap nearest_map(const Sampling& sampling);

/// The table for one axis, from `kernel_taps`. With `antialias` and a step above 1, the kernel is as much
/// wider.
AxisMap kernel_map(const Kernel& kernel, const Sampling& sampling, bool antialias);

}  // namespace voxscope
