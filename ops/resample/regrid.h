#pragma once

#include "core/data/source.h"
#include "core/pipeline/stencil.h"
#include "ops/contract/axis_map.h"

// Sources that put an image on another grid. In each, `output` gives the result's size, dtype and geometry.
namespace voxscope {

class Transform;

struct Regridding {
  const Kernel* kernel = &linear_kernel;
  bool antialias = true;
  /// For samples more than half a voxel outside the input. It must fit the output's dtype.
  double fill = 0;
  /// Null if the two geometries say where each sample lies.
  std::shared_ptr<const Transform> transform;
};

/// Through the maps of a vote. `quorum` is that of VoteAxes.
SourcePtr voted_source(const SourcePtr& input, ImageInfo output, AxisMaps maps, double quorum = 0);

/// Along the input's own axes, with the edges repeated however far.
SourcePtr sampled_source(const SourcePtr& input, const ImageInfo& output,
                         const std::array<Sampling, 3>& samplings, const Regridding& how);

/// By world position, onto any grid: separably if its axes are parallel to the input's, in any order and
/// direction, and through `warped_source` otherwise.
SourcePtr regridded_source(const SourcePtr& input, const ImageInfo& output, const Regridding& how);

SourcePtr warped_source(const SourcePtr& input, const ImageInfo& output, const Regridding& how);

// What each of the three reads. The context is kept, for reading displacement fields.
Stencil sampled_stencil(const std::array<Sampling, 3>& samplings, const Regridding& how);
Stencil regridded_stencil(const ImageInfo& input, const ImageInfo& output, const Regridding& how,
                          const Context& context);
Stencil warped_stencil(const ImageInfo& input, const ImageInfo& output, const Regridding& how,
                       const Context& context);

constexpr Combination combination_of(const Kernel& kernel) {
  if (kernel.use == KernelUse::shape) return Combination::shape;
  return kernel.use == KernelUse::vote ? Combination::vote : Combination::sum;
}

/// For each axis, whether nearest takes the lower index on a tie. Ties go to the patient's right, front and
/// top, so that the order of storage changes nothing.
std::array<bool, 3> ties_down(const ImageInfo& input);

/// `index_map`, but exact along each input axis that only one axis of the output follows.
Geometry warp_placement(const ImageInfo& input, const ImageInfo& output);

/// For each input axis, how many voxels one output voxel spans, and at least 1.
Vec3 footprint(const Geometry& placement, const Index3& output_size);

/// The simple fraction that a ratio of two spacings stands for, if there is one. A header's float32 makes
/// 1.4 / 0.7 come out as 2.00000003, and nearest would then break its ties one way in half of the image and
/// the other way in the rest.
double without_header_noise(double ratio);

}  // namespace voxscope
