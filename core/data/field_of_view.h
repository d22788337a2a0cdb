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

}  // namespace voxscope
