#pragma once

#include "core/base/table.h"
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
std::vector<StructureStatistics> measure_structures(const SourcePtr& image, const SourcePtr& given,
                                                    const std::vector<double>& percents,
                                                    const Context& context);

struct CumulativeHistograms {
  /// For evenly spaced values, the percentage of each structure that is at least that. Empty for over 200
  /// structures.
  Table table;
  /// The layer and the label of each column after the first.
  std::vector<std::pair<Index, double>> structures;
};

/// Of one volume, in every layer of one frame of labels.
CumulativeHistograms cumulative_histograms(const SourcePtr& image, const SourcePtr& labels,
                                           const Context& context);

}  // namespace voxscope
