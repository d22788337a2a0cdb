#pragma once

#include "core/data/registration.h"
#include "ops/resample/point_sampler.h"

namespace voxscope {

/// The map from the voxels of an output to positions in its input, through any chain of affine maps and
/// displacement fields. However long the chain, the input is sampled once.
class Transform {
 public:
  /// With no registration: by where the two grids lie.
  Transform(const ImageInfo& input, const ImageInfo& output);
  Transform(const ImageInfo& input, const ImageInfo& output, const std::vector<TransformLink>& links,
            const Context& context);

  /// The map itself if it is affine, and otherwise the chain without its fields.
  const Geometry& placement() const { return placement_; }
  /// For each input axis, how many voxels one output voxel spans, and at least 1.
  const Vec3& footprint() const { return footprint_; }
  /// Whether any output falls inside the input.
  bool meets_input(const Context& context) const;

  /// Where the voxels of a box of the output lie in the input.
  Points positions(const Region& box, const Context& context) const;
  Vec3 position(const Index3& voxel, const Context& context) const;

 private:
  /// Positions in one field's voxels become positions in the next field's, or in the input's.
  struct Displacement {
    SourcePtr field;
    PointSampler sampler;
    Geometry map;
    /// What one millimetre of each component adds.
    std::array<Vec3, 3> steps;
  };

  Vec3 typical_footprint(const Context& context) const;

  Index3 input_size_;
  Index3 output_size_;
  Geometry placement_;
  Vec3 footprint_;
  /// To the voxels of the first field.
  Geometry start_;
  /// If the output's voxels are among the first field's, the one that is its first.
  std::optional<Index3> corner_in_field_;
  std::vector<Displacement> displacements_;
};

/// The chain without its fields.
Geometry affine_part(const std::vector<TransformLink>& links);

}  // namespace voxscope
