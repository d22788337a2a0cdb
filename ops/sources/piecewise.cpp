#include "ops/sources/piecewise.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/base/text.h"
#include "ops/sources/offload.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

using Halves = std::array<Region, 2>;

Halves halves(const Region& region, int axis) {
  Halves both{region, region};
  both[0][axis].end = both[1][axis].begin = region[axis].begin + region[axis].size() / 2;
  return both;
}

// The cut whose halves read least between them. Rows are cut last, since files and kernels want them long.
std::optional<Halves> best_cut(const Region& region, const Reach& reach) {
  std::vector<Halves> cuts;
  for (int axis = 0; axis < image_rank; ++axis) {
    if (region[axis].size() > 1 && (axis != x_axis || cuts.empty())) cuts.push_back(halves(region, axis));
  }
  if (cuts.empty()) return std::nullopt;
  return std::ranges::min(cuts, {}, [&](const Halves& cut) {
    return voxel_count(reach.inputs(cut[0])) + voxel_count(reach.inputs(cut[1]));
  });
}

void cut_into_pieces(const Region& region, const Reach& reach, Index most_inputs,
                     std::vector<Region>& pieces) {
  const bool fits = voxel_count(reach.inputs(region)) <= most_inputs;
  const std::optional<Halves> cut = fits ? std::nullopt : best_cut(region, reach);
  if (!cut) return pieces.push_back(region);
  for (const Region& half : *cut) cut_into_pieces(half, reach, most_inputs, pieces);
}

Index most_inputs_of(const Source& input, const Index3& window, const Context& context) {
  if (input.is_in_memory()) return std::numeric_limits<Index>::max();
  const Index size = size_of(input.info().dtype);
  const Index window_bytes = window[0] * window[1] * window[2] * size;
  if (window_bytes > slab_bytes)
    context.require_memory(static_cast<double>(window_bytes),
                           text("the window of {} voxels that makes one new voxel", describe_size(window)));
  // Every step of a pipeline holds a block at the same time.
  const Index share = std::clamp(context.memory_limit() / 16, Index{1} << 18, 4 * slab_bytes);
  // Blocks that are hardly larger than the window would read the same voxels over and over.
  return std::max({share, window_bytes, std::min(8 * window_bytes, context.memory_limit() / 4)}) / size;
}

}  // namespace

SourcePtr piecewise_source(SourcePtr input, const ImageInfo& output, Reach reach, PieceFunction compute) {
  auto fill = [input = std::move(input), reach = std::move(reach), compute = std::move(compute)](
                  const Region& region, const Tensor& voxels, const Context& context) {
    if (wants_whole_volumes(context))
      return compute(region, read_whole(*input, reach.inputs(region), context), voxels, context);
    std::vector<Region> pieces;
    cut_into_pieces(region, reach, most_inputs_of(*input, reach.window, context), pieces);
    for (const Region& piece : pieces)
      compute(piece, input->read(reach.inputs(piece), context), voxels.crop(relative_to(region, piece)),
              context);
  };
  return computed_source(output, std::move(fill));
}

SourcePtr piecewise_calls(SourcePtr input, const ImageInfo& output, Reach reach, PieceFunction compute) {
  const SourcePtr on_host = piecewise_source(input, output, reach, compute);
  return call_source(
      output, [on_host, input = std::move(input), reach = std::move(reach), compute = std::move(compute)](
                  const Region& region, const Tensor& voxels, const Context& context) {
        if (offload_of(context) == nullptr) return on_host->fill(region, voxels, context);
        compute(region, read_block(*input, reach.inputs(region), context), voxels, context);
      });
}

Tensor read_whole(const Source& input, const Region& region, const Context& context) {
  if (!input.is_in_memory())
    context.require_memory(static_cast<double>(voxel_count(region) * size_of(input.info().dtype)),
                           "computing the whole image at once");
  return input.read(region, context);
}

}  // namespace voxscope
