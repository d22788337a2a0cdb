#include "widgets/views/overview.h"

#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/resample/regrid.h"

namespace voxscope {
namespace {

Vec3 extent_along_patient(const ImageInfo& info) {
  Vec3 extent{};
  for (int lps = 0; lps < 3; ++lps) {
    for (int axis = 0; axis < 3; ++axis)
      extent[lps] += std::abs(info.geometry.axes[axis][lps]) * info.size[axis];
  }
  return extent;
}

ImageInfo small_grid(const ImageInfo& info, double step) {
  ImageInfo grid = info;
  grid.dtype = DType::float64;
  // An empty voxel all round closes the surfaces.
  for (int axis = 0; axis < 3; ++axis)
    grid.size[axis] = static_cast<Index>(std::ceil(extent_along_patient(info)[axis] / step)) + 2;
  grid.geometry = Geometry{}.sampled({}, {step, step, step});
  grid.geometry.origin = centre_of(info) - centre_of(grid);
  return grid;
}

// Levels from `seen` on count for the radius.
template <class Level>
Overview overview_by(const SourcePtr& image, const Display& display, double step, const Regridding& how,
                     int seen, const Level& level_of, const Context& context) {
  const ImageInfo grid = small_grid(image->info(), step);
  const SourcePtr small = regridded_source(image, grid, how);
  const auto [width, height, depth] = grid.size;
  Overview overview{grid.geometry, Tensor(DType::uint8, {depth, height, width})};
  // Without anti-aliasing, only the planes of a huge result that are used need be computed.
  for (const Span& planes : pieces({0, depth}, how.antialias ? 12 : 1)) {
    context.check_stop();
    Region slab = shown_volume(grid, display);
    slab[z_axis] = planes;
    const Tensor voxels = small->read(slab, context.silent()).contiguous();
    const Index channels = std::min<Index>(3, slab[channel_axis].size());
    for (Index row = 0; row < planes.size() * height; ++row) {
      const double* values = voxels.data<double>() + row * width;
      std::uint8_t* levels = overview.levels.data<std::uint8_t>() + (planes.begin * height + row) * width;
      double farthest = -1;
      for (Index x = 0; x < width; ++x) {
        double value = values[x];
        for (Index channel = 1; channel < channels; ++channel)
          value = std::max(value, values[channel * voxels.stride(channel_axis) + x]);
        levels[x] = level_of(value);
        if (levels[x] >= seen) farthest = std::max(farthest, std::abs(x - width / 2.0));
      }
      const Index z = planes.begin + row / height;
      if (farthest >= 0)
        overview.radius_mm = std::max(
            overview.radius_mm, step * std::hypot(farthest, row % height - height / 2.0, z - depth / 2.0));
    }
  }
  return overview;
}

}  // namespace

ValueRange overview_range(const Contrast& contrast) {
  return contrast.is_ct ? ValueRange{-1000, 1550} : contrast.automatic;
}

double overview_step(const ImageInfo& info, double longest_side, double finest_share) {
  return std::max(std::ranges::max(extent_along_patient(info)) / longest_side,
                  finest_share * std::ranges::min(info.geometry.spacing()));
}

Overview overview_of_intensities(const ShownImage& image, const Display& display, double step,
                                 const Context& context) {
  constexpr Index most_filtered_voxels = Index{1} << 28;
  const bool antialias = voxel_count(shown_volume(image.info(), display)) <= most_filtered_voxels;
  const auto level_of = [range = overview_range(*image.contrast)](double value) {
    return static_cast<std::uint8_t>(
        value > range.low ? 0.5 + 255 * std::min(1.0, (value - range.low) / (range.high - range.low)) : 0);
  };
  return overview_by(image.source, display, step, {&linear_kernel, antialias, NAN}, 51, level_of, context);
}

Overview overview_of_regions(const ShownImage& image, const Display& display, const Context& context) {
  const Paint& paint = image.paint;
  const auto entry_of = [&](double value) -> std::uint8_t {
    if (paint.labels) return paint.shown_labels.shows(value) ? label_entry(value) : 0;
    return value < paint.clear->low ? 1 : (value > paint.clear->high ? 2 : 0);
  };
  return overview_by(image.source, display, overview_step(image.info(), 128),
                     {paint.labels ? &nearest_kernel : &linear_kernel, false, NAN}, 1, entry_of, context);
}

}  // namespace voxscope
