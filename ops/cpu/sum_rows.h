#pragma once

#include "ops/cpu/moments.h"

// Sums of float or double rows, always in double.
namespace voxscope::cpu {

template <class Wide>
double sum_row(const Wide* row, Index count);

/// Two passes over a row that is not empty. Equal values give exactly that mean and no spread.
template <class Wide>
Moments row_moments(const Wide* row, Index count);

/// Welford's update of each column by its element of `row`, which is its `number`th, counted from 1. The
/// `next` row is fetched into the cache meanwhile.
template <class Wide>
void update_columns(const Wide* row, Index count, const void* next, Index number, double* means,
                    double* squares);

struct Extremes {
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
};

/// Moves the finite values to the front, widens `extremes` to cover them, and returns how many there are.
Index keep_finite(double* row, Index count, Extremes& extremes);

}  // namespace voxscope::cpu
