#pragma once

#include <array>
#include <string>

namespace [[gnu::visibility("default")]] voxscope {

struct Vec3 : std::array<double, 3> {};

Vec3 operator+(const Vec3& a, const Vec3& b);
Vec3 operator-(const Vec3& a, const Vec3& b);
Vec3 operator*(double factor, const Vec3& v);
double dot(const Vec3& a, const Vec3& b);
Vec3 cross(const Vec3& a, const Vec3& b);
double length(const Vec3& v);
Vec3 normalized(const Vec3& v);

/// The affine map from a voxel's index (x, y, z) to its centre in LPS millimetres: towards the patient's
/// left, posterior and superior. The axes need not be orthogonal.
struct Geometry {
  /// The step from one voxel to the next along x, y and z.
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3 origin{};

  Vec3 spacing() const;
  /// Row-major; the columns are the unit axes.
  std::array<double, 9> direction() const;
  double voxel_volume() const;
  /// By more than a header's few digits can explain: about a thousandth.
  bool is_sheared() const;
  /// With right angles in place of any shear that is less than that. The centre of `size` voxels stays.
  Geometry without_rounding_shear(const Vec3& size) const;

  Vec3 to_world(const Vec3& index) const;
  Vec3 to_index(const Vec3& world) const;

  /// A direction in LPS as components along the unit axes, and back. Both keep its length.
  Vec3 direction_along_axes(const Vec3& lps) const;
  Vec3 direction_from_axes(const Vec3& components) const;

  /// The geometry of samples taken at index `first + j * step` of this one.
  Geometry sampled(const Vec3& first, const Vec3& step) const;

  /// For each of x, y and z, the nearest of the LPS axes. No two get the same.
  std::array<int, 3> nearest_patient_axes() const;
  /// The side that each axis points to, such as "RAS".
  std::string orientation_code() const;
  /// Whether an axis leads mostly to the patient's right, front or top.
  bool points_to_ras(int axis) const;

  bool operator==(const Geometry&) const = default;
};

/// The map from an index of `output` to an index of `input`.
Geometry index_map(const Geometry& input, const Geometry& output);

/// `inner`, and then `outer`.
Geometry compose(const Geometry& outer, const Geometry& inner);

/// Refuses a file's geometry unless it is finite and its axes span a volume.
void check_geometry(const Geometry& geometry);

/// The farthest apart, in millimetres, that two geometries put any voxel of an image of `size`.
double largest_shift(const Geometry& a, const Geometry& b, const Vec3& size);

/// The letter of one end of an LPS axis.
char patient_side(int lps_axis, bool positive);

}  // namespace voxscope
