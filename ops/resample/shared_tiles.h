#pragma once

#include "core/data/source.h"

namespace voxscope {

/// Fills the `voxels` of `region` from `tiles`, which are the shared image.
using TileReader = std::function<void(const SourcePtr& tiles, const Region& region, const Tensor& voxels,
                                      const Context& context)>;

/// A filter that reads the same parts of a costly image, `shared`, many times. They are computed in tiles of
/// shape `tile`, and kept from one slab of the output to the next, in `wanted` bytes or at most an eighth of
/// the memory limit.
SourcePtr sharing_tiles(SourcePtr shared, const Shape& tile, Index wanted, const ImageInfo& output,
                        TileReader fill);

/// The most that such tiles may take.
Index tile_budget(const Context& context);

/// Whether a region is large and is not the whole of a volume, so that its neighbour is likely to be next.
bool is_slab(const Region& region, const Index3& size);

}  // namespace voxscope
