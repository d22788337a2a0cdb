#pragma once

#include "core/data/image.h"

// An image's field of view is the solid that its voxels fill, out to their edges.
namespace voxscope {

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

}  // namespace voxscope
