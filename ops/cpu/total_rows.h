#pragma once

#include <cstddef>
#include <limits>

#include "core/data/dtype.h"

namespace voxscope::cpu {

/// All but the count of NaN cover the finite values.
struct RowTotals {
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  Index finite = 0;
  Index nan = 0;
  double sum = 0;
  /// The sum of each value times its index.
  double moment = 0;
};

/// `base` is taken from each value before the two sums.
RowTotals total_row(DType dtype, const std::byte* row, Index count, double base);

}  // namespace voxscope::cpu
