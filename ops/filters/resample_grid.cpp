#include "ops/filters/resample_grid.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

// A header's float32 spacing makes 1.4 / 0.7 come out as 2.00000003. Left so, nearest would break its ties
// one way in half of the image and the other way in the rest.
double without_header_noise(double ratio) {
  for (int denominator = 1; denominator <= 100; ++denominator) {
    const double fraction = std::round(ratio * denominator) / denominator;
    if (std::abs(fraction - ratio) <= 1e-6 * ratio) return fraction;
  }
  return ratio;
}

double wanted_size(const ImageInfo& input, const Settings& settings, int axis) {
  if (input.size[axis] == 1) return 1;
  if (settings.has("size")) return settings.per_axis("size")[axis];
  const double factor =
      settings.has("scale")
          ? settings.per_axis("scale")[axis]
          : 1 / without_header_noise(settings.per_axis("spacing")[axis] / input.geometry.spacing()[axis]);
  // The tolerance keeps a half that float32 headers have blurred rounding up.
  return std::max(1.0, std::floor(static_cast<double>(input.size[axis]) * factor + 0.5 + 1e-4));
}

}  // namespace

ResampleGrid resample_grid(const ImageInfo& input, const Settings& settings) {
  const std::string& anchor = settings.choice("anchor");
  const bool exact_spacing = settings.has("spacing") && anchor != "extent";
  ResampleGrid grid{.size = result_size({wanted_size(input, settings, 0), wanted_size(input, settings, 1),
                                         wanted_size(input, settings, 2)})};
  Vec3 first{};
  Vec3 stretch{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (input.size[axis] == 1) continue;
    const auto old_size = static_cast<double>(input.size[axis]);
    const auto new_size = static_cast<double>(grid.size[axis]);
    stretch[axis] = exact_spacing ? settings.per_axis("spacing")[axis] / input.geometry.spacing()[axis]
                                  : old_size / new_size;
    const double step = exact_spacing ? without_header_noise(stretch[axis]) : stretch[axis];
    if (anchor != "first-voxel") first[axis] = (old_size - 1) / 2 - (new_size - 1) / 2 * step;
    grid.samplings[axis] = {input.size[axis], grid.size[axis], first[axis], step};
  }
  grid.geometry = input.geometry.sampled(first, stretch);
  return grid;
}

}  // namespace voxscope
