#include "core/data/geometry.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {
namespace {

double largest_cosine(const std::array<Vec3, 3>& axes) {
  double largest = 0;
  for (int axis = 0; axis < 3; ++axis)
    largest = std::max(largest, std::abs(dot(normalized(axes[axis]), normalized(axes[(axis + 1) % 3]))));
  return largest;
}

Geometry unit_axes(const std::array<Vec3, 3>& axes) {
  return {.axes = {normalized(axes[0]), normalized(axes[1]), normalized(axes[2])}};
}

}  // namespace

Vec3 operator+(const Vec3& a, const Vec3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

Vec3 operator-(const Vec3& a, const Vec3& b) {
  return a + -1 * b;
}

Vec3 operator*(double factor, const Vec3& v) {
  return {factor * v[0], factor * v[1], factor * v[2]};
}

double dot(const Vec3& a, const Vec3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double length(const Vec3& v) {
  return std::sqrt(dot(v, v));
}

Vec3 normalized(const Vec3& v) {
  const double size = length(v);
  return {v[0] / size, v[1] / size, v[2] / size};
}

Vec3 Geometry::spacing() const {
  return {length(axes[0]), length(axes[1]), length(axes[2])};
}

std::array<double, 9> Geometry::direction() const {
  std::array<double, 9> matrix{};
  for (int column = 0; column < 3; ++column) {
    const Vec3 unit = normalized(axes[column]);
    for (int row = 0; row < 3; ++row) matrix[3 * row + column] = unit[row] + 0.0;
  }
  return matrix;
}

double Geometry::voxel_volume() const {
  return std::abs(dot(cross(axes[0], axes[1]), axes[2]));
}

bool Geometry::is_sheared() const {
  return largest_cosine(axes) > 1.1e-3;
}

Geometry Geometry::without_rounding_shear(const Vec3& size) const {
  // Float32 leaves this much in any rotation, and every reader accepts it.
  constexpr double harmless = 1e-6;
  if (is_sheared() || largest_cosine(axes) < harmless) return *this;
  // Each axis takes half of the correction of each angle, which leaves the square of the shear.
  Geometry square;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 unit = normalized(axes[axis]);
    Vec3 turned = unit;
    for (const int other : {(axis + 1) % 3, (axis + 2) % 3})
      turned = turned - dot(unit, normalized(axes[other])) / 2 * normalized(axes[other]);
    square.axes[axis] = length(axes[axis]) * normalized(turned);
  }
  const Vec3 centre = 0.5 * (size - Vec3{1, 1, 1});
  square.origin = to_world(centre) - square.to_world(centre);
  return square;
}

Vec3 Geometry::to_world(const Vec3& index) const {
  return origin + index[0] * axes[0] + index[1] * axes[1] + index[2] * axes[2];
}

Vec3 Geometry::to_index(const Vec3& world) const {
  Eigen::Matrix3d matrix;
  for (int column = 0; column < 3; ++column) matrix.col(column) = Eigen::Vector3d(axes[column].data());
  const Eigen::Vector3d index = matrix.inverse() * Eigen::Vector3d((world - origin).data());
  return {index.x(), index.y(), index.z()};
}

Vec3 Geometry::direction_along_axes(const Vec3& lps) const {
  return length(lps) == 0 ? lps : length(lps) * normalized(unit_axes(axes).to_index(lps));
}

Vec3 Geometry::direction_from_axes(const Vec3& components) const {
  return length(components) == 0 ? components
                                 : length(components) * normalized(unit_axes(axes).to_world(components));
}

Geometry Geometry::sampled(const Vec3& first, const Vec3& step) const {
  return {.axes = {step[0] * axes[0], step[1] * axes[1], step[2] * axes[2]}, .origin = to_world(first)};
}

std::array<int, 3> Geometry::nearest_patient_axes() const {
  std::array<int, 3> candidate{0, 1, 2};
  std::array<int, 3> best = candidate;
  double best_alignment = 0;
  do {
    double alignment = 0;
    for (int axis = 0; axis < 3; ++axis) alignment += std::abs(normalized(axes[axis])[candidate[axis]]);
    if (alignment > best_alignment) {
      best = candidate;
      best_alignment = alignment;
    }
  } while (std::ranges::next_permutation(candidate).found);
  return best;
}

std::string Geometry::orientation_code() const {
  const std::array<int, 3> nearest = nearest_patient_axes();
  std::string code;
  for (int axis = 0; axis < 3; ++axis) code += patient_side(nearest[axis], axes[axis][nearest[axis]] > 0);
  return code;
}

bool Geometry::points_to_ras(int axis) const {
  const Vec3 unit = normalized(axes[axis]);
  int main = 0;
  // The margin keeps rounding from deciding for an axis at 45 degrees.
  for (const int lps : {1, 2}) {
    if (std::abs(unit[lps]) > std::abs(unit[main]) + 1e-4) main = lps;
  }
  return (unit[main] > 0) == (main == 2);
}

Geometry index_map(const Geometry& input, const Geometry& output) {
  const Geometry unshifted{.axes = input.axes};
  return {.axes = {unshifted.to_index(output.axes[0]), unshifted.to_index(output.axes[1]),
                   unshifted.to_index(output.axes[2])},
          .origin = input.to_index(output.origin)};
}

Geometry compose(const Geometry& outer, const Geometry& inner) {
  const Geometry unshifted{.axes = outer.axes};
  return {.axes = {unshifted.to_world(inner.axes[0]), unshifted.to_world(inner.axes[1]),
                   unshifted.to_world(inner.axes[2])},
          .origin = outer.to_world(inner.origin)};
}

void check_geometry(const Geometry& geometry) {
  const Vec3 spacing = geometry.spacing();
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(spacing[axis]) || spacing[axis] <= 0) {
      fail(ErrorCode::bad_file, "the spacing along {} is {}; it must be finite and above 0", "xyz"[axis],
           spacing[axis]);
    }
  }
  if (!std::isfinite(length(geometry.origin))) {
    fail(ErrorCode::bad_file, "the origin is ({}); it must be finite", join(geometry.origin, ", "));
  }
  if (!(geometry.voxel_volume() > 1e-6 * spacing[0] * spacing[1] * spacing[2])) {
    fail(ErrorCode::bad_file, "the voxel axes lie in one plane, so the header's orientation is corrupt");
  }
}

double largest_shift(const Geometry& a, const Geometry& b, const Vec3& size) {
  double shift = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 index{};
    for (int axis = 0; axis < 3; ++axis) index[axis] = (corner >> axis & 1) * (size[axis] - 1);
    shift = std::max(shift, length(a.to_world(index) - b.to_world(index)));
  }
  return shift;
}

char patient_side(int lps_axis, bool positive) {
  return (positive ? "LPS" : "RAI")[lps_axis];
}

}  // namespace voxscope
