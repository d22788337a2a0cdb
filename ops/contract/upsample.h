#pragma once

#include <optional>
#include <vector>

#include "ops/contract/axis_map.h"
#include "ops/contract/layout.h"

namespace [[gnu::visibility("default")]] voxscope {

/// UpsampleNearest, UpsampleNearestExact, UpsampleBilinear2d and UpsampleTrilinear3d.
struct Upsample {
  UpsampleMode mode = UpsampleMode::nearest;
  /// The number of spatial axes: 2 or 3.
  int axes = 2;
  Tensor self;
  /// (D,) H, W.
  std::optional<Shape> output_size;
  /// For `linear` only.
  bool align_corners = false;
  /// The magnification of each axis, which moves the samples but never sets the size. Empty or zeros: unset.
  std::vector<double> scales;
  Layouts layouts;
  Tensor out;
};

/// The transpose of the Upsample that has the same mode, `align_corners` and `scales`.
struct UpsampleBackward {
  UpsampleMode mode = UpsampleMode::nearest;
  int axes = 2;
  Tensor grad_out;
  std::optional<Shape> output_size;
  /// N, C, (D,) H, W, whatever the layout.
  std::optional<Shape> input_size;
  bool align_corners = false;
  std::vector<double> scales;
  Layouts layouts;
  Tensor grad_input;
};

/// Every `output_shape` checks all of a call but its outputs, so a caller can allocate them.
Shape output_shape(const Upsample& call);
Shape output_shape(const UpsampleBackward& call);

void validate(const Upsample& call);
void validate(const UpsampleBackward& call);

/// One axis of a forward call.
struct UpsampleAxis {
  UpsampleMode mode = UpsampleMode::nearest;
  Index input_size = 1;
  Index output_size = 1;
  double scale = 0;
  bool align_corners = false;
};

/// Positions are rounded as the operators round them: in float, but in double for linear float64 `data`.
/// A weight of zero is kept, so it spreads NaN as it does there.
AxisMap upsample_map(const UpsampleAxis& axis, DType data);

/// The work of a valid call whose batch is not empty.
MapAxes as_map_axes(const Upsample& call);
MapAxes as_map_axes(const UpsampleBackward& call);

}  // namespace voxscope
