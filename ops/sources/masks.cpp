#include "ops/sources/masks.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "ops/sources/piecewise.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Region first_volume(Region region) {
  region[frame_axis] = region[channel_axis] = {0, 1};
  return region;
}

}  // namespace

Box box_of(const Region& region) {
  return {region[x_axis], region[y_axis], region[z_axis]};
}

Region with_box(Region region, const Box& box) {
  for (int axis = 0; axis < 3; ++axis) region[tensor_axis(axis)] = box[axis];
  return region;
}

Box grown(Box box, const Index3& margin) {
  for (int axis = 0; axis < 3; ++axis)
    box[axis] = {box[axis].begin - margin[axis], box[axis].end + margin[axis]};
  return box;
}

Box overlap_of(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis) {
    a[axis].begin = std::max(a[axis].begin, b[axis].begin);
    a[axis].end = std::max(a[axis].begin, std::min(a[axis].end, b[axis].end));
  }
  return a;
}

Box box_around(Box a, const Box& b) {
  for (int axis = 0; axis < 3; ++axis)
    a[axis] = {std::min(a[axis].begin, b[axis].begin), std::max(a[axis].end, b[axis].end)};
  return a;
}

Index voxel_count(const Box& box) {
  return box[0].size() * box[1].size() * box[2].size();
}

SourcePtr mask_where(const SourcePtr& image, std::function<bool(double, Index)> test) {
  const ImageInfo& input = image->info();
  ImageInfo info = other_quantity(input, DType::uint8, Kind::labels, "a mask");
  SourcePtr marks = pointwise_source(
      image, info,
      [test = std::move(test), padding = input.meaning.padding](std::span<double> values, Index channel) {
        for (double& value : values)
          value = !std::isnan(value) && !(padding && padding->covers(value)) && test(value, channel) ? 1 : 0;
      });
  if (info.frames * info.channels == 1) return marks;
  const auto all_volumes = [frames = std::exchange(info.frames, 1),
                            channels = std::exchange(info.channels, 1)](Region region) {
    region[frame_axis] = {0, frames};
    region[channel_axis] = {0, channels};
    return region;
  };
  return piecewise_source(marks, info, {all_volumes},
                          [](const Region&, const Tensor& block, const Tensor& voxels, const Context&) {
                            const Tensor any(DType::uint8, voxels.shape());
                            const Tensor all = block.contiguous();
                            fill_with(any, 0);
                            for (const Span& volume : pieces({0, all.count()}, any.count()))
                              std::ranges::transform(any.bytes(), all.bytes().subspan(volume.begin),
                                                     any.address(), std::bit_or{});
                            copy(any, voxels);
                          });
}

SourcePtr mask_of(const SourcePtr& labels) {
  const ImageInfo& info = labels->info();
  return mask_where(labels, [alpha = info.has_alpha() ? info.channels - 1 : -1](double value, Index channel) {
    return value != 0 && channel != alpha;
  });
}

SourcePtr masked(const SourcePtr& image, const SourcePtr& mask, std::vector<double> outside) {
  ImageInfo info = image->info();
  info.meaning.may_have_nan |= std::ranges::any_of(outside, [](double value) { return std::isnan(value); });
  outside.resize(info.channels, outside.back());
  // The bytes are copied, so that 64-bit labels never pass through a double.
  return computed_source(info, [=, fills = Tensor::of(info.dtype, {info.channels}, outside)](
                                   const Region& region, const Tensor& voxels, const Context& context) {
    image->fill(region, voxels, context);
    const Tensor inside = mask->read(first_volume(region), context).contiguous();
    const Shape& shape = voxels.shape();
    const Index width = shape[x_axis];
    const Index size = size_of(voxels.dtype());
    const Index rows = inside.count() / width;
    for (Index row = 0; row < voxels.count() / width; ++row) {
      const Index channel = row / rows % shape[channel_axis];
      const Index first = row / rows / shape[channel_axis] * voxels.stride(frame_axis) +
                          channel * voxels.stride(channel_axis) +
                          row % rows / shape[y_axis] * voxels.stride(z_axis) +
                          row % shape[y_axis] * voxels.stride(y_axis);
      const std::byte* flags = inside.address(row % rows * width);
      const std::byte* fill = fills.address(region[channel_axis].begin + channel);
      for (Index x = 0; x < width; ++x) {
        if (flags[x] == std::byte{0})
          std::memcpy(voxels.address(first + x * voxels.stride(x_axis)), fill, size);
      }
    }
  });
}

SliceCounts count_in_slices(const Source& mask, const Context& context) {
  SliceCounts counts;
  for (int axis = 0; axis < 3; ++axis) counts[axis].resize(mask.info().size[axis]);
  for_each_slab(mask, mask.info().region(), context, [&](const Region& slab, const Tensor& voxels) {
    const Index width = slab[x_axis].size();
    const Index height = slab[y_axis].size();
    for (Index row = 0; row < voxels.count() / width; ++row) {
      const std::span flags(voxels.data<std::uint8_t>() + row * width, width);
      const Index inside = std::ranges::count(flags, 1);
      if (inside == 0) continue;
      counts[1][slab[y_axis].begin + row % height] += inside;
      counts[2][slab[z_axis].begin + row / height] += inside;
      for (Index x = slab[x_axis].begin; const std::uint8_t flag : flags) counts[0][x++] += flag;
    }
  });
  return counts;
}

std::optional<Box> bounding_box(const Source& mask, const Context& context) {
  Box box;
  for (int axis = 0; const std::vector<Index>& counts : count_in_slices(mask, context)) {
    const auto is_inside = [](Index count) { return count > 0; };
    const auto first = std::ranges::find_if(counts, is_inside);
    if (first == counts.end()) return std::nullopt;
    box[axis++] = {first - counts.begin(),
                   std::ranges::find_last_if(counts, is_inside).begin() + 1 - counts.begin()};
  }
  return box;
}

std::optional<Box> covering_box(const Box& box, const Geometry& placement, const Index3& size) {
  constexpr double header_noise = 0.01;
  Vec3 centre{};
  for (int axis = 0; axis < 3; ++axis)
    centre[axis] = static_cast<double>(box[axis].begin + box[axis].end - 1) / 2;
  centre = placement.to_world(centre);
  Box cover;
  for (int axis = 0; axis < 3; ++axis) {
    double reach = 0;
    for (int own = 0; own < 3; ++own) reach += std::abs(placement.axes[own][axis]) * box[own].size() / 2;
    reach = std::max(0.0, reach - header_noise);
    const auto voxel_at = [&](double position) {
      return static_cast<Index>(
          std::clamp(std::floor(position + 0.5), -1.0, static_cast<double>(size[axis])));
    };
    cover[axis] = {std::max<Index>(0, voxel_at(centre[axis] - reach)),
                   std::min(size[axis], voxel_at(centre[axis] + reach) + 1)};
    if (cover[axis].size() <= 0) return std::nullopt;
  }
  return cover;
}

std::optional<Box> covering_box(const Source& mask, const Geometry& placement, const Index3& size,
                                const Context& context) {
  std::optional<Box> all;
  for_each_slab(mask, mask.info().region(), context, [&](const Region& slab, const Tensor& voxels) {
    const Index width = slab[x_axis].size();
    for (Index row = 0; row < voxels.count() / width; ++row) {
      const std::uint8_t* flags = voxels.data<std::uint8_t>() + row * width;
      const Index y = slab[y_axis].begin + row % slab[y_axis].size();
      const Index z = slab[z_axis].begin + row / slab[y_axis].size();
      for (Index begin = 0, end = 0; (begin = std::find(flags + end, flags + width, 1) - flags) < width;) {
        end = std::find(flags + begin, flags + width, 0) - flags;
        const Box run{{{slab[x_axis].begin + begin, slab[x_axis].begin + end}, {y, y + 1}, {z, z + 1}}};
        const std::optional<Box> cover = covering_box(run, placement, size);
        if (cover) all = box_around(all.value_or(*cover), *cover);
      }
    }
  });
  return all;
}

}  // namespace voxscope
