#pragma once

#include "ops/lessons/exercise.h"

// What the kernels make of a picture. Tensors are contiguous float32, with the five image axes.
namespace voxscope {

/// So many slices of the picture, in whole levels, at the exercise's input size.
Tensor picture_input(const Exercise& exercise, Index slices = 1);

/// A method's result before any turn. Levels are neither rounded nor clipped.
Tensor unturned_result(const Exercise& exercise, const Method& method);
/// Anticlockwise about the middle, with black wherever nothing arrives.
Tensor turned_once(const Tensor& picture, double degrees, const Method& method);
Tensor picture_result(const Exercise& exercise, const Method& method);

/// The root mean square difference inside the disc that turning never cuts off.
double error_after_turns(const Tensor& input, const Tensor& result);

// Between an sRGB level and the light that it stands for, both from 0 to 255.
double light_of(double level);
double level_of(double light);

}  // namespace voxscope
