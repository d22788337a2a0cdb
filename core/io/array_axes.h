#pragma once

#include <string>

#include "core/data/image.h"

namespace voxscope {

/// A bare array as an image. `axes` has one letter from "tczyx" for each axis; if it is empty, they are
/// (x), (y, x), (z, y, x), (frames, z, y, x) or (frames, channels, z, y, x).
Image image_from_array(Tensor array, const std::string& axes);

/// The shape of the lowest rank, from 2 up, that `image_from_array` reads back as this image.
Shape array_shape(const ImageInfo& info);

}  // namespace voxscope
