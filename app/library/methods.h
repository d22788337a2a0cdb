#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/table.h"
#include "core/pipeline/settings.h"

namespace voxscope {

/// What an image loses on its way to another grid and back by one method.
struct MethodLoss {
  std::string method;
  // Of intensities, over the voxels that have data both times. PSNR and SSIM take the input's range as the
  // peak.
  double rmse = 0;
  double psnr_db = 0;
  double ssim = 0;
  /// The farthest that a value on the new grid lies outside the input's range.
  double overshoot = 0;
  // Of labels other than 0.
  double mean_dice = 0;
  double lowest_dice = 0;
  Index lost_labels = 0;
};

struct MethodRanking {
  Kind kind = Kind::image;
  /// The method that loses least is first.
  std::vector<MethodLoss> losses;
};

/// Tries each method that suits the image's kind. `grid` holds the settings of resample that choose the new
/// grid, such as its spacing.
MethodRanking rank_methods(const SourcePtr& image, const Settings& grid, const Context& context = {});

/// With the columns for the image's kind.
Table to_table(const MethodRanking& ranking);

}  // namespace voxscope
