#include <algorithm>
#include <cstring>

#include "ops/cpu/kernels.h"
#include "ops/cpu/pick_rows.h"
#include "ops/cpu/tiles.h"

namespace voxscope::cpu {
namespace {

constexpr Index block_bytes = PickPlan::block_bytes;

PickPlan::Shuffle idle_shuffle(Index offset) {
  PickPlan::Shuffle shuffle{.offset = offset};
  shuffle.sources.fill(PickPlan::unused);
  return shuffle;
}

PickPlan plan_picks(const AxisMap& map, Index voxel_bytes) {
  PickPlan plan{.input_bytes = map.input_size() * voxel_bytes,
                .output_bytes = map.output_size() * voxel_bytes};
  const Index last_offset = std::max<Index>(0, plan.input_bytes - block_bytes);
  std::vector<std::vector<PickPlan::Shuffle>> blocks(divide_up(plan.output_bytes, block_bytes));
  for (Index byte = 0; byte < plan.output_bytes; ++byte) {
    const Index voxel_start = map.taps(byte / voxel_bytes).begin * voxel_bytes;
    const Index source = voxel_start + byte % voxel_bytes;
    auto& block = blocks[byte / block_bytes];
    auto shuffle = std::ranges::find_if(block, [&](const PickPlan::Shuffle& loaded) {
      return source >= loaded.offset && source < loaded.offset + block_bytes;
    });
    if (shuffle == block.end()) shuffle = block.insert(shuffle, idle_shuffle(std::min(source, last_offset)));
    shuffle->sources[byte % block_bytes] = source - shuffle->offset;
    plan.shuffles_per_block = std::max<Index>(plan.shuffles_per_block, std::ssize(block));
  }
  for (auto& block : blocks) {
    block.resize(plan.shuffles_per_block, idle_shuffle(0));
    plan.shuffles.append_range(block);
  }
  return plan;
}

void pick_tile(const PickPlan& plan, Tile& tile) {
  const AxisMap& y_map = tile.y_map();
  for (Index z = 0; z < tile.z_map().output_size(); ++z) {
    const Plane from = tile.read_plane(tile.z_map().taps(z).begin);
    const Span rows{0, y_map.output_size()};
    const Plane to = tile.start_rows(z, rows);
    for (Index y = 0; y < rows.end; ++y) {
      if (y > 0 && y_map.taps(y) == y_map.taps(y - 1)) {
        std::memcpy(to.row(y), to.row(y - 1), plan.output_bytes);
      } else {
        pick_row(plan, from.row(y_map.taps(y).begin), to.row(y));
      }
    }
    tile.end_rows(z, rows);
  }
}

}  // namespace

void pick_voxels(const MapAxes& call, const Context& context) {
  for_each_tile(call, context, [&](const AxisMap& x_map, Index interleaved) -> TileKernel {
    return [plan = plan_picks(x_map, interleaved * size_of(call.input.dtype()))](Tile& tile) {
      pick_tile(plan, tile);
    };
  });
}

}  // namespace voxscope::cpu
