#include "core/data/components.h"

#include <algorithm>

namespace voxscope {
namespace {

// Channel i of the result is the sum of each channel j times weights[i][j].
SourcePtr mixed(SourcePtr image, const ImageInfo& output, std::vector<std::vector<double>> weights) {
  return computed_source(output, [image = std::move(image), weights = std::move(weights)](
                                     const Region& region, const Tensor& voxels, const Context& context) {
    Region places = region;
    places[channel_axis] = {0, 1};
    const std::vector<Region> boxes = slabs(places, Index{1} << 15);
    parallel_for(std::ssize(boxes), context, [&](Index i) {
      Region box = boxes[i];
      box[channel_axis] = {0, std::ssize(weights)};
      const Tensor block = image->read(box, context);
      for (Index to = region[channel_axis].begin; to < region[channel_axis].end; ++to) {
        std::vector<double> sums(voxel_count(boxes[i]));
        for (Index from = 0; from < std::ssize(weights); ++from) {
          // A NaN in a component that has no weight stays there.
          if (weights[to][from] == 0) continue;
          for (auto sum = sums.begin();
               const double value : block.slice(channel_axis, {from, from + 1}).values())
            *sum++ += weights[to][from] * value;
        }
        box[channel_axis] = {to, to + 1};
        copy(Tensor::of(voxels.dtype(), shape_of(box), sums), voxels.crop(relative_to(region, box)));
      }
    });
  });
}

}  // namespace

SourcePtr with_vectors_in(SourcePtr image, const Basis& basis) {
  ImageInfo info = image->info();
  if (info.meaning.components != Components::vector || info.meaning.basis.value_or(basis) == basis)
    return image;
  const Geometry turn = index_map({.axes = basis}, {.axes = *info.meaning.basis});
  std::vector<std::vector<double>> weights(info.channels);
  for (Index to = 0; to < info.channels; ++to) {
    for (Index from = 0; from < info.channels; ++from) weights[to].push_back(turn.axes[from][to]);
  }
  info.meaning.basis = basis;
  if (!is_floating(info.dtype))
    info.dtype = holds_exactly(DType::float32, info.dtype) ? DType::float32 : DType::float64;
  return mixed(std::move(image), info, std::move(weights));
}

SourcePtr with_tensors_as(SourcePtr image, Components triangle) {
  ImageInfo info = image->info();
  const Components other =
      triangle == Components::lower_triangle ? Components::upper_triangle : Components::lower_triangle;
  if (info.meaning.components != other) return image;
  info.meaning.components = triangle;
  // The two orders differ only in that yy and xz change places.
  std::vector weights(6, std::vector<double>(6));
  for (int to = 0; const int from : {0, 1, 3, 2, 4, 5}) weights[to++][from] = 1;
  return mixed(std::move(image), info, std::move(weights));
}

}  // namespace voxscope
