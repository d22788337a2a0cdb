#pragma once

#include <array>
#include <cstdint>

#include "core/data/dtype.h"

// How a row of results differs from a row of reference values.
namespace voxscope::cpu {

/// The unit in the last place of a value v is `epsilon` times the power of two at or below |v|, once |v| is
/// clamped to [low, high].
struct UlpScale {
  double epsilon = 1;
  double low = 1;
  double high = 1;
};

struct DifferenceRule {
  double rtol = 0;
  double atol = 0;
  UlpScale ulp;
  /// Where the first bin of the value histograms starts, and how many bins a step of 1 crosses.
  double first_value = 0;
  double bins_per_unit = 1;
};

/// Neighbours often share a bin, and would wait for each other's count, so each table is kept several times.
struct DifferenceBins {
  static constexpr int copies = 4;
  static constexpr int value_bins = 64;
  static constexpr int exponents = 2048;

  /// By the reference's bin, then the result's. The last holds the pairs that are not finite.
  std::array<std::array<std::uint32_t, copies>, value_bins * value_bins + 1> values{};
  /// By the biased exponent of the error as a double.
  std::array<std::array<std::uint32_t, copies>, exponents> errors{};
};

/// At most `run_length` elements.
struct DifferenceRow {
  const double* result;
  const double* reference;
  /// Result less reference, where doubles are too coarse to subtract. Otherwise null.
  const double* gaps;
  Index count;
  /// Updated for each element.
  double* column_max;
  double* column_sum;
  double* column_mismatches;
};

/// A pair whose difference is not finite counts as two zeros, and in `non_finite`.
struct DifferenceSums {
  Index mismatches = 0;
  Index non_finite = 0;
  Index over_thousandth = 0;
  Index over_five_thousandths = 0;
  double max_abs = 0;
  /// Where the reference is not zero.
  double max_relative = 0;
  double max_ulp = 0;
  double abs = 0;
  double ulp = 0;
  double gap = 0;
  double gap_squares = 0;
  double result_squares = 0;
  double reference_squares = 0;
  double products = 0;
};

DifferenceSums difference_row(const DifferenceRow& row, const DifferenceRule& rule, DifferenceBins& bins);

}  // namespace voxscope::cpu
