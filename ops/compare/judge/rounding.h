#pragma once

#include <span>

#include "ops/compare/judge/comparison.h"

namespace voxscope {

enum class Rounding {
  none,
  whole,            ///< To the nearest whole number.
  truncated,        ///< To whole numbers, towards zero.
  floored,          ///< To whole numbers, downwards.
  cut_to_bfloat16,  ///< With the low bits dropped.
  cut_to_float16,
  bfloat16,
  float16,
  float32,
  fixed_point,  ///< To whole numbers, and at most 1 off, as integer arithmetic leaves them.
};

/// As JSON spells it: "truncated".
std::string name(Rounding rounding);

/// "truncated to whole numbers".
std::string title(Rounding rounding);

/// The first of `tried` that makes `coarse` from `fine`, or none. Every coarse value must be one that the
/// rounding can give, and near enough, where `fine` itself may be off by `slack`. `differing` are voxels of
/// the two, with `coarse` as the result, that the rounding has to account for.
Rounding rounding_between(const Source& coarse, const Source& fine, const ValueScales& of_fine,
                          const Tolerance& slack, const std::vector<VoxelError>& differing,
                          std::span<const Rounding> tried, const Context& context);

}  // namespace voxscope
