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

// The two classes below add up the contiguous slabs of an image, so they can look on while it is written.

/// Of the first frame and channel, each finite voxel weighing its value less `base`.
class CentreOfMass {
 public:
  explicit CentreOfMass(double base = 0) : base_(base) {}

  void add(const Region& slab, const Tensor& voxels, const Context& context);
  /// Absent if there is no mass.
  std::optional<Vec3> position(const Geometry& geometry) const;

 private:
  double base_;
  Vec3 moment_{};
  double mass_ = 0;
};

/// Of every value but 0 and NaN, over all frames and channels.
class LabelCensus {
 public:
  void add(const Region& slab, const Tensor& voxels, const Context& context);
  /// By label. A long double holds every 64-bit integer.
  const std::map<long double, Index>& voxels() const { return voxels_; }
  std::optional<Vec3> centroid(const Geometry& geometry) const;

 private:
  std::map<long double, Index> voxels_;
  Vec3 moment_{};
  double mass_ = 0;
};

}  // namespace voxscope
