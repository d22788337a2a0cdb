#pragma once

#include <functional>
#include <vector>

#include "core/data/tensor.h"

namespace [[gnu::visibility("default")]] voxscope {

/// VarCorrection, and Var too: its `unbiased` is a correction of 1, or else 0.
struct Var {
  Tensor self;
  /// Empty for every axis.
  std::vector<Index> dim;
  /// The sum of squares is divided by the count less this, but never by less than 0.
  Index correction = 1;
  bool keepdim = false;
  Tensor out;
};

/// The order is ascending and stable, with NaN last and -0 equal to +0.
struct Kthvalue {
  Tensor self;
  /// Counted from 1.
  Index k = 1;
  Index dim = -1;
  bool keepdim = false;
  Tensor values;
  Tensor indices;
};

/// The rank to take, counted from 1, where this many values are not NaN.
using RankRule = std::function<Index(Index numbers)>;

/// Kthvalue of any real dtype over the first `axes` axes together. The outputs have the remaining ones.
struct KthOverAxes {
  Tensor input;
  int axes = 1;
  Index k = 1;
  /// Either may be null. An index is a row-major position among the first axes, as int32 or int64.
  Tensor values;
  Tensor indices;
  /// Only for one axis of data that holds NaN: leaves it out, so that each line has its own rank, and not
  /// `k`.
  RankRule rank_without_nan;
};

/// The variance of the box around each voxel. The tensors have the five image axes, any real dtype and any
/// strides. `window` holds the box's extent along each axis, and `input` reaches that less one beyond the
/// output. Sums are kept in double, and a NaN or an infinity among the values gives NaN.
struct WindowVar {
  Tensor input;
  Shape window;
  Index correction = 1;
  Tensor output;
};

/// The value of a rank in each such box, in the order of Kthvalue, and its row-major position in the box.
struct WindowKth {
  Tensor input;
  Shape window;
  RankRule rank;
  /// Either may be null.
  Tensor values;
  Tensor indices;
};

Shape output_shape(const Var& call);
Shape output_shape(const Kthvalue& call);

void validate(const Var& call);
void validate(const Kthvalue& call);
void validate(const KthOverAxes& call);
void validate(const WindowVar& call);
void validate(const WindowKth& call);

/// A view of a block with one more axis in front for each of `axes`, which run through each window.
Tensor stacked_windows(const Tensor& block, const Shape& window, const std::vector<int>& axes);

/// For each axis of `self`, whether it is reduced.
std::vector<bool> reduced_axes(const Var& call);

/// A view whose `chosen` axes come first. Both groups keep their order.
Tensor with_axes_first(const Tensor& tensor, const std::vector<bool>& chosen);

/// The work of a valid call.
KthOverAxes as_kth_over_axes(const Kthvalue& call);

}  // namespace voxscope
