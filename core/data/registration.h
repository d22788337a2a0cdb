#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/source.h"

// A registration is a pull map: it takes a point of the output (the fixed image) to the point of the input
// (the moving image) that is sampled for it, both in LPS millimetres.
namespace [[gnu::visibility("default")]] voxscope {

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

struct FoldingField {
  std::string path;
  Folds folds;
};

/// How a step moved the anatomy.
struct Motion {
  /// From a point of the input to where it goes, in LPS millimetres, leaving out any displacement fields.
  Geometry affine;
  /// There are such fields, so the fill can be anywhere. It has these values.
  bool deforms = false;
  std::vector<double> fills;
  std::vector<FoldingField> folds;
};

/// Refuses a matrix that is not finite or has no inverse.
void check_affine(const Geometry& affine);

/// Refuses a field.
Registration inverted(Registration registration);

Geometry inverse_of(const Geometry& affine);
double determinant_of(const Geometry& affine);

/// A registration that a filter takes. The application opens it: filters do no I/O.
struct TransformArgument {
  std::string path;
  MatrixConvention convention = MatrixConvention::unstated;
  bool inverse = false;
  /// Null until it is open. It is then inverted already.
  std::shared_ptr<const Registration> registration;

  /// "affine" if the path is "@affine", which stands for that file of each case. Otherwise empty.
  std::string role() const;
  bool operator==(const TransformArgument&) const = default;
};

/// The first acts first on a point of the output, as in antsApplyTransforms.
using Transforms = std::vector<TransformArgument>;

constexpr std::size_t max_transforms = 100;

TransformArgument transform_in_memory(const std::string& name, std::vector<TransformLink> links);

/// A path after any of "inverse:", "fsl:" and "ras:".
TransformArgument parse_transform(std::string_view typed);

/// The role that a path such as "@labels" names, or else nothing.
std::string role_in(const std::string& path);

/// What `parse_transform` reads.
std::string describe(const TransformArgument& transform);

}  // namespace voxscope
