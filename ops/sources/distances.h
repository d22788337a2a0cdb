#pragma once

#include "ops/sources/label_boxes.h"

namespace voxscope {

/// The exact Euclidean distance transform, in millimetres between voxel centres, up to a limit. The work
/// grows with that limit. A value is the least of sums that depend only on offsets, so it has the same bits
/// in any box.
class Distances {
 public:
  /// To the nearest mark, from each voxel of `wanted`.
  Distances(const Marks& marks, const Vec3& spacing, const Box& wanted, double limit);

  /// The square of the limit, which stands for any distance from there on.
  float ceiling() const { return ceiling_; }
  float square_at(const Index3& voxel) const;
  /// For all of `wanted` along x.
  void squares_of_row(Index y, Index z, float* squares) const;

 private:
  Index reach(int axis) const { return std::ssize(squares_[axis]) - 1; }
  Index offset(Index y, Index z) const;
  /// Returns the part of the row that is within reach of a mark.
  Span measure_row(const std::uint8_t* flags, Span xs, float* row) const;

  Box wanted_;
  float ceiling_;
  /// Of so many steps along each axis.
  std::array<std::vector<float>, 3> squares_;
  /// The slices with marks, and the distances within each.
  Span slices_;
  std::vector<float> within_slices_;
};

/// How many voxels along each axis lie within a distance.
Index3 reach_of(const Vec3& spacing, double limit);

/// For each voxel of `wanted`, as float32 with the five image axes: the distance to the nearest voxel of
/// another label inside this one, and minus the distance to it outside. The block must hold all within reach.
Tensor signed_distances(const LabelBlock& block, const LabelBox& label, const Vec3& spacing,
                        const Box& wanted, double limit);

/// Gives each voxel the label with the greatest score. The first to be offered wins a tie.
class Contest {
 public:
  /// `winners` is contiguous, has the voxels of `box`, and keeps its values where no score exceeds `least` by
  /// the `margin` of rounding.
  Contest(const Tensor& winners, const Box& box, float least, float margin);

  /// `scores` is contiguous float32, with the voxels of `part`.
  void offer(std::uint64_t bits, const Box& part, const Tensor& scores);

 private:
  Tensor winners_;
  Box box_;
  float margin_;
  std::vector<float> best_;
};

}  // namespace voxscope
