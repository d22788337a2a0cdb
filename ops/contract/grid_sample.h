#pragma once

#include "ops/contract/layout.h"

namespace [[gnu::visibility("default")]] voxscope {

/// With CANN's numbers.
enum class GridMode : Index { linear, nearest };
enum class GridPadding : Index { zeros, border, reflection };

/// GridSampler3D. Nearest breaks a tie towards the even index, and a position that is not finite gives 0.
struct GridSample {
  /// N, C, D, H, W.
  Tensor input;
  /// N, the output's D, H and W, and 3: positions along W, H and D, on which the input spans -1 to 1.
  Tensor grid;
  GridMode mode = GridMode::linear;
  GridPadding padding = GridPadding::zeros;
  /// Whether -1 and 1 are the centres of the end voxels, and not their outer edges.
  bool align_corners = false;
  Layouts layouts;
  Tensor out;
};

Shape output_shape(const GridSample& call);
void validate(const GridSample& call);

}  // namespace voxscope
