#pragma once

#include "core/data/source.h"

namespace voxscope {

/// How a filter's output depends on its input. The default is voxel for voxel.
struct Reach {
  /// The region of the input that a region of the output reads.
  std::function<Region(const Region& outputs)> inputs = std::identity{};
  /// The most that one voxel reads along x, y and z.
  Index3 window{1, 1, 1};
};

/// Fills the `voxels` of `outputs` from `block`, which holds the inputs within their reach.
using PieceFunction = std::function<void(const Region& outputs, const Tensor& block, const Tensor& voxels,
                                         const Context& context)>;

/// A filter that reads its input in blocks that suit the memory limit, however much of it a region needs.
/// Refuses a window that does not fit by itself.
SourcePtr piecewise_source(SourcePtr input, const ImageInfo& output, Reach reach, PieceFunction compute);

/// The same for a function that only dispatches calls on its tensors, so that they can stay on a device.
SourcePtr piecewise_calls(SourcePtr input, const ImageInfo& output, Reach reach, PieceFunction compute);

/// A region in one piece, for a back end that takes whole volumes. Refuses one beyond the memory limit.
Tensor read_whole(const Source& input, const Region& region, const Context& context);

}  // namespace voxscope
