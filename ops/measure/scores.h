#pragma once

#include <cmath>

#include "ops/sources/label_boxes.h"

namespace voxscope {

/// How a predicted structure differs from the true one. The distances are NaN unless both exist.
struct Score {
  double dice = 0;
  double predicted_mm3 = 0;
  double true_mm3 = 0;
  double hausdorff_mm = NAN;
  /// The larger of the two directed 95th percentiles, and that of both directions together.
  double hd95_mm = NAN;
  double hd95_pooled_mm = NAN;
  double assd_mm = NAN;
  double surface_dice = 0;
  /// The voxel of either surface that is farthest from the other, or one of the only surface.
  Index3 farthest{};
};

/// Of two masks on one grid, of which one may be empty. A surface is the voxels that have a face outside.
Score score_masks(const Marks& predicted, const Marks& truth, const ImageInfo& grid, double tolerance_mm,
                  const Context& context);

}  // namespace voxscope
