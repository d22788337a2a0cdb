#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/table.h"
#include "core/pipeline/pipeline.h"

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

/// Those that suit a kind, as the resample filter names them.
Words methods_for(Kind kind);

/// The grid that methods are ranked on, for a resample that was `asked` to take `input` to `output`. Nearest
/// returns from a finer grid unchanged, so an enlargement is judged by shrinking as much. A grid that is only
/// turned or shifted is judged at half the size.
Settings round_trip_grid(const ImageInfo& input, const ImageInfo& output, const Settings& asked);

/// Tries each method that suits the image's kind, on what `round_trip_grid` gave. The lost labels are those
/// that the step which was `asked` for would lose.
MethodRanking rank_methods(const SourcePtr& image, const Settings& grid, Step asked,
                           const Context& context = {});

/// With the columns for the image's kind.
Table to_table(const MethodRanking& ranking);

}  // namespace voxscope
