#pragma once

#include "ops/compare/judge/comparison.h"

// How the error of one tensor is spread, which tells rounding from a fault. Values that both sides have
// masked, as attention does with a huge negative number, are left out.
namespace voxscope {

/// The result, and then the reference, of one shape.
using TensorPair = std::array<SourcePtr, 2>;

struct ErrorSize {
  Index voxels = 0;
  Index non_finite_mismatches = 0;
  SignedSums sums;
  double gap_squares = 0;

  /// The root mean squares of the error and of the reference, and their ratio.
  double absolute() const;
  double magnitude() const;
  double relative() const;
  /// By what share the result is too large.
  double gain() const;
};

ErrorSize error_size_of(const Comparison& comparison);

struct ErrorProfile {
  ErrorSize size;
  /// Of the reference.
  double lowest = INFINITY;
  double highest = -INFINITY;
  /// The error in units of the deviation of each channel, of each row, and of each column. A layer that
  /// normalises those leaves it as it is.
  std::array<double, 3> standardised{};
  /// The voxels that are zero on one side only, or for a gradient far smaller there: on the result's side,
  /// and on the reference's.
  std::array<Index, 2> flips{};
  Index nonzero = 0;
  double flip_squares = 0;
  /// A type of which the result holds only values, although it is stored in a wider one.
  std::optional<DType> held;
};

ErrorProfile error_profile_of(const TensorPair& pair, bool is_gradient, const Context& context);

}  // namespace voxscope
