#pragma once

#include <cstdint>

#include "core/data/region.h"

namespace voxscope::cpu {

/// The Moments of many sets of values, which all have the same count.
struct MomentRows {
  double* means;
  double* squares;

  MomentRows operator+(Index offset) const { return {means + offset, squares + offset}; }
};

/// Moments::merge for `count` pairs of sets. `merged` may be `a`, and `b` may lie further on in it.
void merge_moments(MomentRows a, Index a_values, MomentRows b, Index b_values, Index count,
                   MomentRows merged);

/// Replaces `squares` by their share for each of `divisor`, or by NaN where the mean is not finite.
void finish_variances(MomentRows rows, Index count, double divisor);

/// A voxel of a small block, with a byte for each of x, y and z.
using WindowIndex = std::uint32_t;

constexpr WindowIndex place_of(Index x, Index y, Index z) {
  return static_cast<WindowIndex>(x | y << 8 | z << 16);
}

constexpr Index offset_of(WindowIndex place, const Index3& strides) {
  return (place & 255) * strides[0] + (place >> 8 & 255) * strides[1] + (place >> 16) * strides[2];
}

/// A block whose voxels have been sorted, so that no two have the same rank.
struct RankedBlock {
  static constexpr Index longest_side = 256;
  /// Both arrays can be read this far beyond each end, where `places` holds `nowhere`.
  static constexpr Index margin = 32;
  static constexpr WindowIndex nowhere = 0xff00'0000;

  Index3 size;
  const std::int32_t* ranks;  ///< Of each voxel, row-major.
  const WindowIndex* places;  ///< Of each rank.
};

/// For each position i of the window inside the block, row-major, the voxel that is `ks[i]`th in it, counted
/// from 1.
void select_in_windows(const RankedBlock& block, const Index3& window, const std::int32_t* ks,
                       WindowIndex* chosen);

}  // namespace voxscope::cpu
