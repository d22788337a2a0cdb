#pragma once

#include "ops/lessons/views/array.h"

// What the kernels make of an array.
namespace voxscope {

/// An input cell that an output cell reads.
struct Link {
  Index3 input{};
  Index3 output{};
  double weight = 0;
};

/// What one method gives.
struct Solution {
  Method method;
  Resizing resizing;
  /// As they are stored, with x fastest. Backward, both are gradients.
  std::vector<double> inputs;
  std::vector<double> outputs;
  /// Of the chosen cell or point.
  std::vector<Link> links;
  /// "Output 1 samples position 0.25", and "0.75 × 0 + 0.25 × 10 = 2.5". Empty if nothing is chosen.
  std::string heading;
  std::string sum;
  /// The value at the point of a 3D cell.
  std::optional<double> at_point;

  /// Whether an output of a label map holds a label that no input has.
  bool is_false_label(double output) const;

  /// With input cell i centred on i, for every method.
  double sample_at(int axis, Index output) const;
  Vec3 sample_of(const Index3& output) const {
    return {sample_at(0, output[0]), sample_at(1, output[1]), sample_at(2, output[2])};
  }
};

Solution solve(const ArrayExercise& exercise, const Method& method);

/// The value that a sample of a row would get at each of `count` evenly spaced positions from its left edge
/// to its right. Empty for pooling, whose windows have no position between cells.
std::vector<double> curve_of(const Solution& solution, Index count);

}  // namespace voxscope
