#pragma once

#include "ops/recognise/value_scan.h"

// Labels that were stored as integers with a slope read as 1.00002, and keep such values if saved again.
namespace voxscope {

/// Whether the values are whole numbers but for such storage. `step` is the file's slope, or 0.
bool are_nearly_whole(const Fractions& fractions, double step);

/// Each value rounded to a whole number, in the same type. NaN stays.
SourcePtr snapped(const SourcePtr& image);

}  // namespace voxscope
