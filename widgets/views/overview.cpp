#include "widgets/views/overview.h"

#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/sources/regrid.h"

namespace voxscope {
namespace {

ImageInfo small_grid(const ImageInfo& info, double longest_side) {
  Vec3 extent{};
  for (int lps = 0; lps < 3; ++lps) {
    for (int axis = 0; axis < 3; ++axis)
      extent[lps] += std::abs(info.geometry.axes[axis][lps]) * info.size[axis];
  }
  const double step =
      std::max(std::ranges::max(extent) / longest_side, std::ranges::min(info.geometry.spacing()) / 2);
  ImageInfo grid = info;
  grid.dtype = DType::float64;
  // An empty voxel all round closes the surfaces.
  for (int axis = 0; axis < 3; ++axis)
    grid.size[axis] = static_cast<Index>(std::ceil(extent[axis] / step)) + 2;
  grid.geometry = Geometry{}.sampled({}, {step, step, step});
  grid.geometry.origin = centre_of(info) - centre_of(grid);
  return grid;
}

}  // namespace

Window overview_range(const Contrast& contrast) {
  return contrast.is_ct ? Window{-1000, 1550} : contrast.automatic;
}

Overview make_overview(const ShownImage& image, const Display& display, const Context& context) {
  const bool labels = image.paint.labels;
  const ImageInfo grid = small_grid(image.info(), labels ? 128 : 200);
  const SourcePtr small =
      regridded_source(image.source, grid, {labels ? &nearest_kernel : &linear_kernel, false, NAN});
  const auto [low, high] = overview_range(*image.contrast);
  const auto [width, height, depth] = grid.size;
  Overview overview{grid.geometry, Tensor(DType::uint8, {depth, height, width})};
  const double step = grid.geometry.spacing()[0];
  auto* level = overview.levels.data<std::uint8_t>();
  // A plane at a time, so that of a huge result only the planes that are used are computed.
  for (Index z = 0; z < depth; ++z) {
    context.check_stop();
    Region plane = shown_volume(grid, display);
    plane[z_axis] = {z, z + 1};
    const std::vector<double> values = small->read(plane, context.silent()).values();
    for (Index i = 0; i < width * height; ++i) {
      double value = values[i];
      for (Index channel = 1; channel < std::min<Index>(3, plane[channel_axis].size()); ++channel)
        value = std::max(value, values[channel * width * height + i]);
      const double share = value > low ? std::min(1.0, (value - low) / (high - low)) : 0;
      *level++ = labels ? label_entry(value) : static_cast<std::uint8_t>(std::lround(255 * share));
      if (labels ? level[-1] == 0 : share < 0.2) continue;
      const Index y = i / width;
      overview.radius_mm = std::max(
          overview.radius_mm, step * std::hypot(i % width - width / 2.0, y - height / 2.0, z - depth / 2.0));
    }
  }
  return overview;
}

}  // namespace voxscope
