#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ops/contract/axis_map.h"
#include "ops/contract/layout.h"

namespace [[gnu::visibility("default")]] voxscope {

/// AdaptiveAvgPool2d and 3d. `self` may lack the batch axis.
struct AdaptiveAvgPool {
  /// The number of spatial axes: 2 or 3.
  int axes = 2;
  Tensor self;
  /// (D,) H, W.
  std::optional<Shape> output_size;
  Layouts layouts;
  Tensor out;
};

/// AdaptiveMaxPool2d and 3d. An index is a row-major position in one channel of one batch item.
struct AdaptiveMaxPool {
  int axes = 2;
  Tensor self;
  std::optional<Shape> output_size;
  Layouts layouts;
  Tensor out;
  Tensor indices;
};

/// The largest value in each box of tensors that have the five image axes. The first of equal values wins,
/// but NaN beats them all, and the last NaN wins.
struct WindowMax {
  Tensor input;
  /// For x, y and z, the inputs of each output. They are never empty, and neither end moves backwards.
  std::array<std::vector<Span>, 3> windows;
  Tensor output;
  /// Null, int32 or int64.
  Tensor indices;
};

Shape output_shape(const AdaptiveAvgPool& call);
Shape output_shape(const AdaptiveMaxPool& call);

void validate(const AdaptiveAvgPool& call);
void validate(const AdaptiveMaxPool& call);
void validate(const WindowMax& call);

/// The inputs that each of `outputs` covers.
std::vector<Span> pool_windows(Index input_size, Index output_size, Span outputs);
AxisMap average_pool_map(Index input_size, Index output_size);

/// The work of a valid call whose batch is not empty.
MapAxes as_map_axes(const AdaptiveAvgPool& call);
WindowMax as_window_max(const AdaptiveMaxPool& call);

}  // namespace voxscope
