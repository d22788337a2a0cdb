#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/data/dtype.h"

namespace voxscope {

/// What a variance is made from. Parts are measured alone and then merged, always in the same order.
struct Moments {
  Index count = 0;
  double mean = 0;
  /// The sum of the squared distances from the mean.
  double squares = 0;

  /// Chan's update, which subtracts no large numbers.
  void merge(const Moments& other) {
    if (other.count == 0) return;
    const double gap = other.mean - mean;
    const double share = static_cast<double>(other.count) / static_cast<double>(count + other.count);
    squares += other.squares + gap * (share * static_cast<double>(count)) * gap;
    mean += gap * share;
    count += other.count;
  }

  /// Every NaN is the same NaN, so that its bits do not depend on the loop that made it.
  double variance(Index correction) const {
    const double result =
        squares / std::max(0.0, static_cast<double>(count) - static_cast<double>(correction));
    return count == 0 || std::isnan(result) ? std::numeric_limits<double>::quiet_NaN() : result;
  }
};

}  // namespace voxscope
