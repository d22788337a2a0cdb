#pragma once

#include <optional>

#include "core/pipeline/filter_spec.h"

namespace voxscope {

/// The values that a statistic is taken over: all those along one axis, or a box around each voxel.
struct Neighbourhood {
  /// From a filter's `axis` or `radius`, and with neither the voxel alone.
  Neighbourhood(const ImageInfo& input, const Settings& settings);

  /// The ImageAxis that is projected away, if any.
  std::optional<int> axis;
  /// Its extent along each ImageAxis.
  Shape extents;

  Index count() const { return element_count(extents); }
  /// "along z" or "in a 3 x 3 x 3 window".
  std::string phrase() const;

  /// `input`, but a projection has one voxel along its axis, which spans the whole extent.
  ImageInfo grid(ImageInfo input) const;

  /// Fills `voxels` from the block of the input that they depend on, as a `call_source` does.
  using Statistic = std::function<void(const Tensor& block, const Tensor& voxels, const Context& context)>;
  /// Beyond the image, a window sees the edge voxels repeated. `output` is on `grid()`.
  SourcePtr source(SourcePtr input, const ImageInfo& output, Statistic statistic) const;

  /// A view of a block with `stacked_axes()` more axes in front, which run through each neighbourhood.
  Tensor stacked(const Tensor& block) const;
  int stacked_axes() const { return axis ? 1 : 3; }
};

/// The `radius` and `axis` of a filter, of which one is given.
std::vector<Parameter> neighbourhood_parameters();
InputUse neighbourhood_reading(const Settings& settings);

}  // namespace voxscope
