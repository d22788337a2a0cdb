#pragma once

#include "ops/lessons/exercise.h"

namespace voxscope {

/// A Python program that prints the numbers of `results_of`, one tensor after another. It holds none of a
/// lesson's text, and no file's name. Where PyTorch lacks a method, it calls SciPy or Pillow.
std::string as_pytorch(const Exercise& exercise);

}  // namespace voxscope
