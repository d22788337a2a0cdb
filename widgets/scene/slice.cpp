#include "widgets/scene/slice.h"

#include <algorithm>
#include <cmath>

#include "app/library/scene.h"
#include "core/base/text.h"
#include "ops/resample/regrid.h"

namespace voxscope {
namespace {

// More would be slow to upload as a texture, and no screen shows them all.
constexpr Index most_cells = Index{1} << 22;
constexpr Index longest_side = 4096;

std::array<int, 2> axes_within(int across) {
  return {across == 0 ? 1 : 0, across == 2 ? 1 : 2};
}

bool shows_whole_voxels(const ImageInfo& info, int across, const ViewPlane& plane) {
  const auto [u, v] = axes_within(across);
  const auto drift = [&](int axis) {
    return std::abs(dot(info.geometry.axes[axis], plane.normal)) * info.size[axis];
  };
  return drift(u) + drift(v) < 0.05 * length(info.geometry.axes[across]) &&
         info.size[u] * info.size[v] <= most_cells && std::max(info.size[u], info.size[v]) <= longest_side;
}

}  // namespace

bool outlines_layers(const ImageInfo& info) {
  constexpr Index most_layers = 256;
  return info.kind == Kind::labels && !info.meaning.segments.empty() && !info.colour && info.channels > 1 &&
         info.channels <= most_layers;
}

std::optional<SlicePlan> plan_slice(const ImageInfo& info, const Display& display, const ViewPlane& plane,
                                    const Vec3& cursor, const Viewport& viewport) {
  SlicePlan plan{.region = shown_volume(info, display), .across = axis_across(info.geometry, plane.normal)};
  if (shows_whole_voxels(info, plan.across, plane)) {
    const Index index = info.size[plan.across] == 1 ? 0 : nearest_voxel(info.geometry, cursor)[plan.across];
    if (index < 0 || index >= info.size[plan.across]) return std::nullopt;
    plan.region[tensor_axis(plan.across)] = {index, index + 1};
  } else {
    const QRectF area = viewport.area & plane.bounds_of(info);
    if (area.isEmpty()) return std::nullopt;
    const double pixel = std::max(viewport.mm_per_pixel, std::max(area.width(), area.height()) / 2048);
    ImageInfo& grid = plan.pixel_grid.emplace(info);
    grid.dtype = DType::float64;
    grid.size = {static_cast<Index>(std::ceil(area.width() / pixel)),
                 static_cast<Index>(std::ceil(area.height() / pixel)), 1};
    grid.geometry = {.axes = {pixel * plane.right, pixel * plane.up, plane.normal},
                     .origin = plane.unproject(area.topLeft() + QPointF(pixel, pixel) / 2, cursor)};
    for (int axis = 0; axis < 3; ++axis) plan.region[tensor_axis(axis)] = {0, grid.size[axis]};
    for (const Vec3& v : {grid.geometry.axes[0], grid.geometry.axes[1], grid.geometry.origin})
      plan.key += text("{} {} {} ", v[0], v[1], v[2]);
  }
  plan.key += text("{}", plan.across);
  for (const Span& span : plan.region) plan.key += text(" {}:{}", span.begin, span.end);
  return plan;
}

Slice read_slice(const SourcePtr& source, const SlicePlan& plan, Evaluator& evaluator,
                 const Context& context) {
  const Span all{0, source->info().channels};
  if (outlines_layers(source->info()) && plan.region[channel_axis] != all) {
    SlicePlan whole = plan;
    whole.region[channel_axis] = all;
    Slice slice = read_slice(source, whole, evaluator, context);
    slice.layers = slice.values;
    slice.values = slice.layers.slice(0, plan.region[channel_axis]);
    return slice;
  }
  const Shape shape = shape_of(plan.region);
  if (plan.pixel_grid) {
    const SourcePtr pixels =
        warped_source(source, *plan.pixel_grid, {&nearest_kernel, false, Slice::outside});
    return {plan.pixel_grid->geometry,
            pixels->read(plan.region, context).reshape({shape[channel_axis], shape[y_axis], shape[x_axis]}),
            false};
  }
  const Geometry& geometry = source->info().geometry;
  const auto [u, v] = axes_within(plan.across);
  Vec3 corner{};
  corner[plan.across] = static_cast<double>(plan.region[tensor_axis(plan.across)].begin);
  // The third axis is square to the slice, so that a point beside it falls on the cell that it is seen over.
  return {
      {.axes = {geometry.axes[u], geometry.axes[v], normalized(cross(geometry.axes[u], geometry.axes[v]))},
       .origin = geometry.to_world(corner)},
      evaluator.read(*source, plan.region, context)
          .reshape({shape[channel_axis], shape[tensor_axis(v)], shape[tensor_axis(u)]})};
}

}  // namespace voxscope
