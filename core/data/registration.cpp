#include "core/data/registration.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {

void check_affine(const Geometry& affine) {
  const Vec3 scales = affine.spacing();
  if (!std::isfinite(length(scales) + length(affine.origin)))
    fail(ErrorCode::bad_file, "the matrix holds NaN or infinity; every number must be finite");
  if (!(affine.voxel_volume() > 1e-6 * scales[0] * scales[1] * scales[2]) ||
      std::ranges::min(scales) < 1e-9) {
    fail(ErrorCode::bad_file,
         "the matrix is singular: it flattens space, so it is no registration; check the program that wrote "
         "it");
  }
  if (std::ranges::max(scales) > 1e9 || length(affine.origin) > 1e12)
    fail(ErrorCode::bad_file, "the matrix scales by more than 1e9 or moves by more than 1e12 mm");
}

Registration inverted(Registration registration) {
  std::ranges::reverse(registration.links);
  for (TransformLink& link : registration.links) {
    if (link.field) {
      fail(ErrorCode::bad_argument,
           "a displacement field cannot be inverted; give the inverse field that the registration wrote, "
           "such as "
           "1InverseWarp.nii.gz or InverseComposite.h5");
    }
    link.affine = inverse_of(link.affine);
  }
  return registration;
}

Geometry inverse_of(const Geometry& affine) {
  return index_map(affine, {});
}

double determinant_of(const Geometry& affine) {
  return dot(cross(affine.axes[0], affine.axes[1]), affine.axes[2]);
}

}  // namespace voxscope
