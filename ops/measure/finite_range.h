#pragma once

#include <limits>

#include "core/data/source.h"

namespace voxscope {

/// Over all frames and channels. The first three cover the finite values, and are NaN if there are none.
struct FiniteRange {
  double min = std::numeric_limits<double>::quiet_NaN();
  double max = min;
  double mean = min;
  Index nan_count = 0;
  Index infinity_count = 0;
};

FiniteRange finite_range_of(const Source& source, const Context& context = {});

}  // namespace voxscope
