#pragma once

#include "ops/measure/statistics.h"

namespace voxscope {

struct StructureStatistics {
  Index label = 0;
  /// Of the part that the image covers.
  Statistics measures;
  /// Of all of it.
  double volume_mm3 = 0;
  double outside_percent = 0;
};

/// Measures an image in each label of one layer, by position. Each voxel of the finer grid counts once, with
/// the value and the label of the voxels that it lies in. Refuses grids that do not overlap.
std::vector<StructureStatistics> measure_structures(const SourcePtr& image, const SourcePtr& labels,
                                                    const std::vector<double>& percents,
                                                    const Context& context);

}  // namespace voxscope
