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
    copy(image->read(needed, context).permute(permutation), voxels, mirrored);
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

}  // namespace voxscope
