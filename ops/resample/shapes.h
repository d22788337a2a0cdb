#pragma once

#include "ops/resample/point_sampler.h"
#include "ops/sources/masks.h"

// Labels by their shapes: each label's signed distance is blended linearly, and the greatest wins.
namespace voxscope {

/// Through linear's maps.
SourcePtr shaped_source(SourcePtr labels, const ImageInfo& output, AxisMaps maps);

/// At any points, of one frame and channel. `sampler` is linear, and fills with minus infinity. `winners` has
/// the shape (1, points), and keeps its values outside the input.
void sample_shapes(const Source& labels, const Region& volume, const PointSampler& sampler,
                   const Points& points, const Tensor& winners, const Context& context);

/// Each label that competes in a small box of one volume, with its signed distances there.
std::vector<std::pair<double, std::vector<double>>> shapes_in(const Source& labels, const Region& box,
                                                              const Context& context);

}  // namespace voxscope
