#pragma once

#include <string>
#include <vector>

#include "core/data/source.h"

// A registration is a pull map: it takes a point of the output (the fixed image) to the point of the input
// (the moving image) that is sampled for it, both in LPS millimetres.
namespace voxscope {

/// Which program's rule a bare 4 x 4 matrix follows, since its file does not say.
enum class MatrixConvention {
  unstated,
  fsl,  ///< FLIRT: from moving to fixed, in each image's scaled voxels.
  ras,  ///< greedy and c3d: from fixed to moving, in RAS millimetres.
};

/// Where a displacement field turns space inside out: its Jacobian determinant is not above zero.
struct Folds {
  Index voxels = 0;
  /// The lowest determinant, and the voxel of the field that has it.
  double worst = 0;
  Index3 worst_voxel{};
  /// In LPS millimetres: that voxel, and the box around all that fold.
  Vec3 worst_position{};
  Vec3 low{};
  Vec3 high{};
};

/// One affine map or one displacement field.
struct TransformLink {
  Geometry affine;
  /// If not null, a point moves by these millimetres along the image's basis, in place of `affine`. They are
  /// interpolated linearly, and are zero outside the field. A 2D field has two channels.
  SourcePtr field;
  Folds folds;
};

struct Registration {
  /// In the order in which they act on a point of the output.
  std::vector<TransformLink> links;
  /// It is for pictures, and leaves z alone.
  bool flat = false;
  /// The points are FLIRT's scaled voxels, so it means nothing without both images.
  bool in_scaled_voxels = false;
};

/// Refuses a matrix that is not finite or has no inverse.
void check_affine(const Geometry& affine);

/// Refuses a field.
Registration inverted(Registration registration);

Geometry inverse_of(const Geometry& affine);
double determinant_of(const Geometry& affine);

}  // namespace voxscope
