#include "core/pipeline/tiled.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace voxscope {

Tensor read_through(LruCache<Tensor>& cache, const Source& source, const Region& region,
                    const Context& context) {
  std::string key = text("{}", source.id());
  for (const Span& span : region) key += text(" {}:{}", span.begin, span.end);
  return cache.get(key, voxel_count(region) * size_of(source.info().dtype), [&] {
    Tensor voxels(source.info().dtype, shape_of(region));
    fill_in_slabs(source, region, voxels, context);
    return voxels;
  });
}

std::vector<Region> tiles_of(const Shape& shape, const Shape& tile, const Region& region) {
  std::vector<Region> tiles{region};
  for (int axis = 0; axis < image_rank; ++axis) {
    const Span touched{region[axis].begin / tile[axis] * tile[axis],
                       std::min(shape[axis], divide_up(region[axis].end, tile[axis]) * tile[axis])};
    for (Region box : std::exchange(tiles, {})) {
      for (const Span& span : pieces(touched, tile[axis])) {
        box[axis] = span;
        tiles.push_back(box);
      }
    }
  }
  return tiles;
}

SourcePtr tiled(const SourcePtr& source, const Shape& tile, const std::shared_ptr<LruCache<Tensor>>& cache) {
  return computed_source(
      source->info(), [=](const Region& region, const Tensor& voxels, const Context& context) {
        const std::vector<Region> tiles = tiles_of(source->info().shape(), tile, region);
        parallel_for(std::ssize(tiles), context, [&](Index i) {
          Region shared;
          for (int axis = 0; axis < image_rank; ++axis)
            shared[axis] = {std::max(region[axis].begin, tiles[i][axis].begin),
                            std::min(region[axis].end, tiles[i][axis].end)};
          copy(read_through(*cache, *source, tiles[i], context.silent()).crop(relative_to(tiles[i], shared)),
               voxels.crop(relative_to(region, shared)));
        });
      });
}

}  // namespace voxscope
