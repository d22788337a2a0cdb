#pragma once

#include "core/data/image.h"

// An image's field of view is the solid that its voxels fill, out to their edges.
namespace voxscope {

/// The positions along an axis that are inside an image, where voxel i is centred on i. Edge voxels reach out
/// for half a voxel.
struct AxisBounds {
  double low = 0;
  double high = 0;

  bool holds(double position) const { return position >= low && position <= high; }
};

/// `tolerance` is how far outside the edge a position still counts as on it.
constexpr AxisBounds bounds_of(Index size, double tolerance = 1e-6) {
  return {-0.5 - tolerance, static_cast<double>(size) - 0.5 + tolerance};
}

bool is_inside(const Vec3& position, const Index3& size, double tolerance = 1e-6);

/// In millimetres, along x, y and z.
Vec3 extent_of(const ImageInfo& info);

Vec3 centre_of(const ImageInfo& info);

/// In cubic millimetres.
double volume_of(const ImageInfo& info);
double shared_volume(const ImageInfo& a, const ImageInfo& b);

/// Whether the centre of any voxel of `output` lies outside `input`.
bool reaches_beyond(const ImageInfo& input, const ImageInfo& output);

/// In millimetres, a hundredth of a voxel: far above what a header's rounding leaves, and far below anything
/// that would pair the wrong voxels.
double grid_tolerance(const Geometry& geometry);

/// Whether the sizes are equal, and every voxel is within that of its twin.
bool on_one_grid(const ImageInfo& a, const ImageInfo& b);

/// `v` or its opposite, whichever is nearer to `direction`.
Vec3 towards(const Vec3& v, const Vec3& direction);
Vec3 normal_of_slices(const Geometry& geometry, int axis);

/// The voxel axis that crosses planes with this normal most squarely.
int axis_across(const Geometry& geometry, const Vec3& normal);

/// The step of one voxel that is nearest to `direction`.
Vec3 voxel_step(const Geometry& geometry, const Vec3& direction);

/// The voxel nearest to a world position. It may lie outside the image.
Index3 nearest_voxel(const Geometry& geometry, const Vec3& world);
/// The same, but an image that is one slice thick is shown wherever the position is.
Index3 shown_voxel(const ImageInfo& info, const Vec3& world);
bool contains(const ImageInfo& info, const Index3& voxel);

}  // namespace voxscope
