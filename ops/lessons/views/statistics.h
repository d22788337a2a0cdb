#pragma once

#include <optional>

#include "ops/lessons/cells.h"

namespace voxscope {

/// A row of values, with its mean, one of its ranks and its variance.
struct StatisticsExercise {
  std::vector<double> values{4, 1, 5, 3, 2};
  /// The rank that is picked, from 1.
  Index k = 3;
  /// It is added to every value.
  double offset = 0;
  /// The value that typing replaces.
  std::optional<Index> chosen;

  Index median_rank() const { return (std::ssize(values) + 1) / 2; }
  bool operator==(const StatisticsExercise&) const = default;
};

void check_view(const StatisticsExercise& exercise);
void refit_view(StatisticsExercise& changed, const StatisticsExercise& before);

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

RowStatistics statistics_of(const StatisticsExercise& exercise);

}  // namespace voxscope
