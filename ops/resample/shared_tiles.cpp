#include "ops/resample/shared_tiles.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/pipeline/tiled.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// Tiles wait here between two slabs only, so a step that is set up and idle holds none.
class Shelf {
 public:
  SourcePtr exchange(SourcePtr tiles) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(tiles_, std::move(tiles));
  }

 private:
  std::mutex mutex_;
  SourcePtr tiles_;
};

// One slice, as in a view, needs only a thin layer of what it crosses.
Shape thinned_for(const Region& region, const Index3& size, Shape tile) {
  for (int axis = 2; axis >= 0; --axis) {
    if (region[tensor_axis(axis)].size() > 1 || size[axis] == 1) continue;
    Index& side = tile[tensor_axis(axis)];
    side = axis == 0 ? std::min(side, tile[y_axis]) : divide_up(side, 2);
  }
  return tile;
}

}  // namespace

Index tile_budget(const Context& context) {
  return context.memory_limit() / 8;
}

bool is_slab(const Region& region, const Index3& size) {
  return region[x_axis].size() == size[0] && region != whole_volumes(region, size) &&
         (voxel_count(region) >= slab_voxels(DType::float64) / 2 ||
          (region[y_axis].size() == size[1] && region[z_axis].size() > 1));
}

SourcePtr sharing_tiles(SourcePtr shared, const Shape& tile, Index wanted, const ImageInfo& output,
                        TileReader fill) {
  return computed_source(output, [=, shared = std::move(shared), fill = std::move(fill), size = output.size,
                                  shelf = std::make_shared<Shelf>()](
                                     const Region& region, const Tensor& voxels, const Context& context) {
    const Index budget = std::min(wanted, tile_budget(context));
    const Index tile_bytes = element_count(tile) * size_of(shared->info().dtype);
    // A cache that cannot hold the eight tiles around each of two places would compute them over and over.
    if (wants_whole_volumes(context) || budget < 16 * tile_bytes)
      return fill(shared, region, voxels, context);
    SourcePtr tiles = shelf->exchange(nullptr);
    if (!tiles)
      tiles = tiled(shared, is_slab(region, size) ? tile : thinned_for(region, size, tile),
                    std::make_shared<LruCache<Tensor>>(budget));
    fill(tiles, region, voxels, context);
    if (is_slab(region, size) && (region[z_axis].end < size[2] || region[y_axis].end < size[1]))
      shelf->exchange(tiles);
  });
}

}  // namespace voxscope
