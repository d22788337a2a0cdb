#pragma once

#include "ops/lessons/exercise.h"

// What the kernels make of an exercise.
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

  /// Whether an output of a label map holds a label that no input has.
  bool is_false_label(double output) const;

  /// With input cell i centred on i, for every method.
  double sample_at(int axis, Index output) const;
};

/// For an exercise that has cells.
Solution solve(const Exercise& exercise, const Method& method);

/// The value that a sample of a row would get at each of `count` evenly spaced positions from its left edge
/// to its right. Empty for pooling, whose windows have no position between cells.
std::vector<double> curve_of(const Solution& solution, Index count);

/// As `written_out`, but a sum that is cut short names its heaviest terms.
std::string written_by_weight(Explanation explanation, int axes, std::size_t most_terms);

/// All in float32.
struct RowStatistics {
  std::vector<double> values;
  std::vector<double> sorted;
  double mean = 0;
  double kth = 0;
  double variance = 0;
  /// From the sum and the sum of squares: the formula that the kernels avoid.
  double textbook_variance = 0;
};

RowStatistics statistics_of(const Exercise& exercise);

/// What an exercise computes: each method's result or value at the point, or the mean, k-th value and two
/// variances.
std::vector<std::vector<double>> results_of(const Exercise& exercise);

}  // namespace voxscope
