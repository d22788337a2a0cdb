#include "core/data/field_of_view.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

using Polygon = std::vector<Vec3>;

// The part of a convex polygon in which `depth` is not negative.
template <class Depth>
Polygon clipped(const Polygon& polygon, const Depth& depth) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3& from = polygon[i];
    const Vec3& to = polygon[(i + 1) % polygon.size()];
    if (depth(from) >= 0) kept.push_back(from);
    if ((depth(from) >= 0) != (depth(to) >= 0))
      kept.push_back(from + depth(from) / (depth(from) - depth(to)) * (to - from));
  }
  return kept;
}

// Counter-clockwise seen from outside, if the axes are right-handed.
Polygon face_of(const ImageInfo& info, int axis, bool far) {
  const Vec3 size = to_vec3(info.size);
  Polygon face;
  for (const auto& [u, v] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 1}}) {
    Vec3 share{};
    share[axis] = far ? 1 : 0;
    share[(axis + 1) % 3] = far ? u : v;
    share[(axis + 2) % 3] = far ? v : u;
    face.push_back(info.geometry.to_world(
        {share[0] * size[0] - 0.5, share[1] * size[1] - 0.5, share[2] * size[2] - 0.5}));
  }
  return face;
}

// The signed volume of the cones from `apex` to the parts of one solid's faces that lie inside another.
double cones_inside(const ImageInfo& solid, const ImageInfo& other, const Vec3& apex) {
  double volume = 0;
  for (int side = 0; side < 6; ++side) {
    Polygon face = face_of(solid, side / 2, side % 2 == 1);
    for (int axis = 0; axis < 3; ++axis) {
      face = clipped(face, [&](const Vec3& p) { return other.geometry.to_index(p)[axis] + 0.5; });
      face = clipped(
          face, [&](const Vec3& p) { return other.size[axis] - 0.5 - other.geometry.to_index(p)[axis]; });
    }
    for (std::size_t i = 2; i < face.size(); ++i)
      volume += dot(face[0] - apex, cross(face[i - 1] - apex, face[i] - apex)) / 6;
  }
  const auto& axes = solid.geometry.axes;
  return dot(cross(axes[0], axes[1]), axes[2]) > 0 ? volume : -volume;
}

}  // namespace

bool is_inside(const Vec3& position, const Index3& size, double tolerance) {
  return std::ranges::all_of(
      std::array{0, 1, 2}, [&](int axis) { return bounds_of(size[axis], tolerance).holds(position[axis]); });
}

Vec3 extent_of(const ImageInfo& info) {
  const Vec3 spacing = info.geometry.spacing();
  return {info.size[0] * spacing[0], info.size[1] * spacing[1], info.size[2] * spacing[2]};
}

Vec3 centre_of(const ImageInfo& info) {
  return info.geometry.to_world(0.5 * (to_vec3(info.size) - Vec3{1, 1, 1}));
}

double volume_of(const ImageInfo& info) {
  return info.geometry.voxel_volume() * info.size[0] * info.size[1] * info.size[2];
}

double shared_volume(const ImageInfo& a, const ImageInfo& b) {
  // Faces that coincide would be counted twice or not at all, so one solid moves by a trifle.
  ImageInfo moved = b;
  moved.geometry.origin = b.geometry.to_world({1.1e-7, 1.3e-7, 1.7e-7});
  const double volume = cones_inside(a, moved, centre_of(a)) + cones_inside(moved, a, centre_of(a));
  return std::clamp(volume, 0.0, std::min(volume_of(a), volume_of(b)));
}

bool reaches_beyond(const ImageInfo& input, const ImageInfo& output) {
  const Geometry map = index_map(input.geometry, output.geometry);
  for (int corner = 0; corner < 8; ++corner) {
    Index3 voxel{};
    for (int axis = 0; axis < 3; ++axis) voxel[axis] = (corner >> axis & 1) * (output.size[axis] - 1);
    if (!is_inside(map.to_world(to_vec3(voxel)), input.size, 1e-3)) return true;
  }
  return false;
}

double grid_tolerance(const Geometry& geometry) {
  return 0.01 * std::ranges::min(geometry.spacing());
}

bool on_one_grid(const ImageInfo& a, const ImageInfo& b) {
  if (a.size != b.size) return false;
  // Writing NIfTI drops such shear, and the output must still fit the image that it was matched to.
  const Vec3 size = to_vec3(a.size);
  const double shift = std::min(
      largest_shift(a.geometry, b.geometry, size),
      largest_shift(a.geometry.without_rounding_shear(size), b.geometry.without_rounding_shear(size), size));
  return shift <= grid_tolerance(a.geometry);
}

Vec3 towards(const Vec3& v, const Vec3& direction) {
  return dot(v, direction) < 0 ? -1 * v : v;
}

Vec3 normal_of_slices(const Geometry& geometry, int axis) {
  return normalized(cross(geometry.axes[(axis + 1) % 3], geometry.axes[(axis + 2) % 3]));
}

int axis_across(const Geometry& geometry, const Vec3& normal) {
  return std::ranges::max({0, 1, 2}, {},
                          [&](int axis) { return std::abs(dot(normal_of_slices(geometry, axis), normal)); });
}

Vec3 voxel_step(const Geometry& geometry, const Vec3& direction) {
  return towards(geometry.axes[axis_across(geometry, direction)], direction);
}

Index3 nearest_voxel(const Geometry& geometry, const Vec3& world) {
  const Vec3 index = geometry.to_index(world);
  Index3 voxel{};
  // The tolerance keeps a crosshair on the edge between two voxels from flickering between them.
  for (int axis = 0; axis < 3; ++axis)
    voxel[axis] = static_cast<Index>(std::clamp(std::floor(index[axis] + 0.5 + 1e-6), -1e15, 1e15));
  return voxel;
}

Index3 shown_voxel(const ImageInfo& info, const Vec3& world) {
  Index3 voxel = nearest_voxel(info.geometry, world);
  for (int axis = 0; axis < 3; ++axis) voxel[axis] *= info.size[axis] > 1 ? 1 : 0;
  return voxel;
}

bool contains(const ImageInfo& info, const Index3& voxel) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return voxel[axis] >= 0 && voxel[axis] < info.size[axis]; });
}

}  // namespace voxscope
