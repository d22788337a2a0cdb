#pragma once

#include "core/data/source.h"
#include "core/pipeline/lru_cache.h"

namespace voxscope {

/// A region of `source`, which is computed only if the cache does not have it.
Tensor read_through(LruCache<Tensor>& cache, const Source& source, const Region& region,
                    const Context& context);

/// The tiles of shape `tile`, in an image of shape `shape`, that a region touches.
std::vector<Region> tiles_of(const Shape& shape, const Shape& tile, const Region& region);

/// The same voxels, computed in whole tiles of shape `tile`, which the cache keeps.
SourcePtr tiled(const SourcePtr& source, const Shape& tile, const std::shared_ptr<LruCache<Tensor>>& cache);

}  // namespace voxscope
