#pragma once

#include "core/data/source.h"

namespace voxscope {

/// Over the voxels that have data in both images, with the reference's range as the peak. NaN if there are
/// none.
struct Similarity {
  double rmse = 0;
  double psnr_db = 0;
  /// The mean over every whole window of 7 voxels along each axis, or of fewer along a shorter one, with
  /// sample covariances: scikit-image's default.
  double ssim = 0;
};

/// The images have one shape.
Similarity similarity_of(const SourcePtr& result, const SourcePtr& reference, const Context& context);

}  // namespace voxscope
