#pragma once

#include <limits>
#include <map>
#include <optional>

#include "core/data/source.h"

namespace voxscope {

/// Over all frames and channels. The first three cover the finite values, and are NaN if there are none.
struct Summary {
  double min = std::numeric_limits<double>::quiet_NaN();
  double max = min;
  double mean = min;
  Index nan_count = 0;
  Index infinity_count = 0;
};

Summary summarize(const Source& source, const Context& context = {});

/// The world position of the first frame and channel's centre of mass, each finite voxel weighing its value
/// less `base`. Absent if there is no mass.
std::optional<Vec3> centroid(const Source& source, double base, const Context& context = {});

/// Of every value but 0 and NaN, over all frames and channels.
struct LabelCensus {
  std::map<double, Index> voxels;
  std::optional<Vec3> centroid;
};

LabelCensus count_labels(const Source& source, const Context& context = {});

}  // namespace voxscope
