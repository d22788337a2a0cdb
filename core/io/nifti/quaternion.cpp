#include "core/io/nifti/quaternion.h"

#include <Eigen/Geometry>

namespace voxscope::nifti {

std::array<Vec3, 3> unit_axes_of(const Quaternion& quaternion) {
  const Vec3& bcd = quaternion.bcd;
  const double rest = 1 - dot(bcd, bcd);
  // Less than this is float32's rounding of a half turn.
  const double a = rest < 1e-7 ? 0 : std::sqrt(rest);
  const Eigen::Matrix3d turn = Eigen::Quaterniond(a, bcd[0], bcd[1], bcd[2]).normalized().toRotationMatrix();
  // The header's precision, so that a quarter turn has exact ones.
  const auto at = [&](int row, int column) -> double { return static_cast<float>(turn(row, column)); };
  const auto column = [&](int i) { return Vec3{at(0, i), at(1, i), at(2, i)}; };
  return {column(0), column(1), (quaternion.left_handed ? -1 : 1) * column(2)};
}

Quaternion quaternion_of(const std::array<Vec3, 3>& axes) {
  const bool left_handed = dot(cross(axes[0], axes[1]), axes[2]) < 0;
  Eigen::Matrix3d turn;
  for (int column = 0; column < 3; ++column) {
    const Vec3 unit = (column == 2 && left_handed ? -1 : 1) * normalized(axes[column]);
    for (int row = 0; row < 3; ++row) turn(row, column) = unit[row];
  }
  const Eigen::Quaterniond q = Eigen::Quaterniond(turn).normalized();
  return {(q.w() < 0 ? -1 : 1) * Vec3{q.x(), q.y(), q.z()} + Vec3{}, left_handed};
}

}  // namespace voxscope::nifti
