#pragma once

#include <vector>

#include "core/data/source.h"
#include "ops/cpu/moments.h"

// Exact statistics of the finite values in all frames and channels, without padding. They read a slab at a
// time, and give the same bits on any number of threads.
namespace voxscope {

struct Statistics {
  /// The count, the mean and `variance(correction)`.
  Moments moments;
  /// Infinite if no value is finite.
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  /// Padding is counted here, like NaN.
  Index not_finite = 0;
  /// One for each that was asked for, interpolated between neighbouring ranks as NumPy does. NaN if no value
  /// is finite.
  std::vector<double> percentiles;
};

/// Reads the source once, and with `percents` (0 to 100) again for every 16 bits of its dtype at most.
Statistics measure(const Source& source, const std::vector<double>& percents = {},
                   const Context& context = {});

struct LabelStatistics {
  Index label;
  Statistics measures;
};

/// For each label in ascending order. `labels` holds whole numbers on the same grid, and if it has one frame
/// or one channel, that serves for all.
std::vector<LabelStatistics> measure_labels(const Source& source, const Source& labels,
                                            const std::vector<double>& percents, const Context& context = {});

}  // namespace voxscope
