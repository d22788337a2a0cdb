#pragma once

#include "core/data/registration.h"

namespace voxscope::testing {

enum class ItkMethod { nearest, linear, bspline };

/// The first volume of `input` on the grid of `output`, by ITK's ResampleImageFilter, as float32.
/// Beyond half a voxel outside the input the result is `fill`. The first of `links` acts first on a point.
Tensor resample_with_itk(const Image& input, const ImageInfo& output, ItkMethod method, float fill = 0,
                         const std::vector<TransformLink>& links = {});

}  // namespace voxscope::testing
