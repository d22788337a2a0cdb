#include "ops/contract/grid_sample.h"

#include <algorithm>
#include <utility>

#include "ops/contract/checks.h"

namespace voxscope {

Shape output_shape(const GridSample& call) {
  require_present({{"input", call.input}, {"grid", call.grid}});
  require_dtype("input", call.input.dtype(), floats_and());
  require_dtype("grid", call.grid.dtype(), {call.input.dtype()});
  require_layouts(call.layouts, {Layout::ncdhw, Layout::ndhwc, Layout::nd});
  const Shape& grid = call.grid.shape();
  if (call.input.rank() != image_rank || grid.size() != image_rank || grid[0] != call.input.extent(0) ||
      grid[4] != 3 || std::ranges::contains(std::span(call.input.shape()).subspan(1), 0)) {
    fail(ErrorCode::bad_argument,
         "input has shape {} and grid {}; use (N, C, D, H, W), of which only N may be 0, and (N, D, H, W, 3)",
         describe(call.input.shape()), describe(grid));
  }
  if (call.mode < GridMode::linear || call.mode > GridMode::nearest) {
    fail(ErrorCode::bad_argument, "mode is {}; use 0 (linear) or 1 (nearest)", std::to_underlying(call.mode));
  }
  if (call.padding < GridPadding::zeros || call.padding > GridPadding::reflection) {
    fail(ErrorCode::bad_argument, "padding is {}; use 0 (zeros), 1 (border) or 2 (reflection)",
         std::to_underlying(call.padding));
  }
  const Index channels = channels_first(call.input.shape(), call.layouts.input)[1];
  return listed_in(call.layouts.input, {grid[0], channels, grid[1], grid[2], grid[3]});
}

void validate(const GridSample& call) {
  require_present({{"out", call.out}});
  require_output("out", call.out, {call.input.dtype()}, output_shape(call), {call.input, call.grid});
}

}  // namespace voxscope
