#pragma once

#include <optional>

#include "ops/cpu/difference_rows.h"

namespace voxscope::cpu {

/// As a DifferenceRow.
struct FloatDifferenceRow {
  const float* result;
  const float* reference;
  Index count;
  float* column_max;
  float* column_sum;
  float* column_mismatches;
};

/// `difference_row` in float, which is several times as fast. The mismatches are the same, and the sums agree
/// to about seven digits. Where float cannot promise that, it changes nothing and returns nothing: for NaN
/// and infinity, for errors beyond its range, and for one on the very edge of the tolerance. The value
/// histograms are left out unless `bins_values`.
std::optional<DifferenceSums> float_difference_row(const FloatDifferenceRow& row, const DifferenceRule& rule,
                                                   bool bins_values, DifferenceBins& bins);

}  // namespace voxscope::cpu
