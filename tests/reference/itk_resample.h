#pragma once

#include "core/data/image.h"

namespace voxscope::testing {

enum class ItkMethod { nearest, linear };

/// The first volume of `input` on the grid of `output`, by ITK's ResampleImageFilter, as float32.
/// Beyond half a voxel outside the input the result is `fill`.
Tensor resample_with_itk(const Image& input, const ImageInfo& output, ItkMethod method, float fill = 0);

}  // namespace voxscope::testing
