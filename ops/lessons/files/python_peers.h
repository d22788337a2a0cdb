#pragma once

#include "ops/lessons/exercise.h"

// The parts of a Python program for what PyTorch's interpolate cannot do. SciPy has the splines, and Pillow
// has our cubic and our Lanczos.
namespace voxscope {

/// How far the kernel view's row is extended at each end: beyond the reach of the widest kernel.
constexpr Index row_padding = 64;

/// The imports and functions that the parts below need for an exercise. Empty if PyTorch is enough.
std::string peer_definitions(const Exercise& exercise);

/// An expression that resizes the tensor `x`, and that gradients pass through.
std::string peer_resizing(const Resizing& resizing, int axes, const Method& method);
/// Lines that turn the picture `x` into `y`.
std::string peer_turns(const PictureExercise& exercise, const Method& method);
/// Lines that print the value of the row `values` at the point.
std::string peer_point(const KernelExercise& exercise, const Method& method);

}  // namespace voxscope
