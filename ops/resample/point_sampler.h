#pragma once

#include "core/data/source.h"
#include "ops/contract/warping.h"
#include "ops/cpu/point_rows.h"

namespace voxscope {

/// Takes values from an image at any points. It reads only the box around them, and takes them in parts if
/// they lie far apart.
class PointSampler {
 public:
  /// The images that it is given have `margin` more voxels at each end than `how` says.
  explicit PointSampler(const PointSampling& how, const Index3& margin = {});

  /// The box, as x, y, z, that holds every tap of the points. Absent if they are all outside.
  std::optional<std::array<Span, 3>> input_bounds(const Points& points) const;

  /// For each frame and channel of `volumes` in turn, fills one row of `values`, of shape (volumes, points).
  void sample(const Source& image, const Region& volumes, const Points& points, const Tensor& values,
              const Context& context) const;

 private:
  PointSampling how_;
  Index3 margin_;
  std::vector<double> polynomials_;
};

/// The voxels of a box through `placement`.
Points points_of(const Region& box, const Geometry& placement);

/// The three rows of listed points.
cpu::PositionRows rows_of(const Points& points);

}  // namespace voxscope
