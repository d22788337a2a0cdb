#pragma once

#include <string>

#include "core/io/files/raw_voxels.h"

namespace voxscope {

struct ArrayLayout {
  ImageInfo info;
  /// Those that the array lacks come last.
  StoredAxes axes{};
  Notices notices;
  /// One for each axis that it has.
  std::string letters;
};

/// A bare array as an image. `axes` has one letter from "tczyx" for each axis; if it is empty, they are
/// (x), (y, x), (z, y, x), (frames, z, y, x) or (frames, channels, z, y, x). With `is_batch`, or if the
/// second is 1, four are a network's N, C, H and W.
ArrayLayout array_layout(DType dtype, const Shape& shape, const std::string& axes, bool is_batch = false);
Image image_from_array(Tensor array, const std::string& axes);

/// The shape of the lowest rank, from 2 up, that `image_from_array` reads back as this image. A
/// network's tensor keeps its batch and channel axes.
Shape array_shape(const ImageInfo& info);
/// The letter of each of its axes.
std::string array_letters(const ImageInfo& info);

}  // namespace voxscope
