#include "core/data/axis_order.h"

#include <algorithm>

#include "core/data/field_of_view.h"

namespace voxscope {

ImageInfo reordered(ImageInfo info, const AxisOrder& order) {
  const Grid old = info.grid();
  Vec3 first{};
  for (int axis = 0; axis < 3; ++axis) {
    const int from = order.axes[axis];
    info.size[axis] = old.size[from];
    info.geometry.axes[axis] = (order.mirrored[axis] ? -1 : 1) * old.geometry.axes[from] + Vec3{};
    if (order.mirrored[axis]) first[from] = static_cast<double>(old.size[from] - 1);
  }
  info.geometry.origin = old.geometry.to_world(first);
  return info;
}

SourcePtr reordered(SourcePtr image, const AxisOrder& order) {
  if (order == AxisOrder{}) return image;
  const ImageInfo info = reordered(image->info(), order);
  return computed_source(info, [image = std::move(image), order, size = info.size](
                                   const Region& region, const Tensor& voxels, const Context& context) {
    Region needed = region;
    std::vector<int> permutation{frame_axis, channel_axis, 0, 0, 0};
    std::vector<int> mirrored;
    for (int axis = 0; axis < 3; ++axis) {
      const Span span = region[tensor_axis(axis)];
      const int from = permutation[tensor_axis(axis)] = tensor_axis(order.axes[axis]);
      needed[from] = order.mirrored[axis] ? Span{size[axis] - span.end, size[axis] - span.begin} : span;
      if (order.mirrored[axis]) mirrored.push_back(tensor_axis(axis));
    }
    copy(image->read(needed, context).permute(permutation), voxels, mirrored, context);
  });
}

std::optional<AxisOrder> order_onto(const ImageInfo& image, const ImageInfo& target) {
  const ImageInfo grid{.size = image.size, .geometry = image.geometry};
  AxisOrder order;
  do {
    for (int axis = 0; axis < 3; ++axis) {
      order.mirrored[axis] =
          target.size[axis] > 1 && dot(grid.geometry.axes[order.axes[axis]], target.geometry.axes[axis]) < 0;
    }
    if (on_one_grid(reordered(grid, order), target)) return order;
  } while (std::ranges::next_permutation(order.axes).found);
  return std::nullopt;
}

std::optional<AxisOrder> order_towards(const Geometry& geometry, std::string_view code) {
  if (code.size() != 3) return std::nullopt;
  const std::array<int, 3> nearest = geometry.nearest_patient_axes();
  AxisOrder order;
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t side = std::string_view("LPSRAI").find(code[axis]);
    if (side == std::string_view::npos) return std::nullopt;
    const int from = order.axes[axis] =
        static_cast<int>(std::ranges::find(nearest, side % 3) - nearest.begin());
    order.mirrored[axis] = (geometry.axes[from][side % 3] > 0) != (side < 3);
  }
  return std::ranges::is_permutation(order.axes, nearest) ? std::optional(order) : std::nullopt;
}

SourcePtr as_upright_picture(const SourcePtr& image) {
  const ImageInfo& info = image->info();
  const int flat = info.size[2] == 1 ? 2 : (info.size[1] == 1 ? 1 : 0);
  if (info.size[flat] > 1) return image;
  if (!info.oriented) return reordered(image, {.axes = {flat == 0 ? 1 : 0, flat == 2 ? 1 : 2, flat}});
  constexpr std::array sagittal_coronal_axial{"PIL", "LIP", "LPS"};
  return reordered(
      image,
      *order_towards(info.geometry, sagittal_coronal_axial.at(info.geometry.nearest_patient_axes()[flat])));
}

}  // namespace voxscope
