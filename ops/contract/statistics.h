#pragma once

#include <vector>

#include "core/data/tensor.h"

namespace voxscope {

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

/// Kthvalue of any real dtype over the first `axes` axes together. The outputs have the remaining ones.
struct KthOverAxes {
  Tensor input;
  int axes = 1;
  Index k = 1;
  /// Either may be null. An index is a row-major position among the first axes, as int32 or int64.
  Tensor values;
  Tensor indices;
};

Shape output_shape(const Var& call);
Shape output_shape(const Kthvalue& call);

void validate(const Var& call);
void validate(const Kthvalue& call);
void validate(const KthOverAxes& call);

/// For each axis of `self`, whether it is reduced.
std::vector<bool> reduced_axes(const Var& call);

/// A view whose `chosen` axes come first. Both groups keep their order.
Tensor with_axes_first(const Tensor& tensor, const std::vector<bool>& chosen);

/// The work of a valid call.
KthOverAxes as_kth_over_axes(const Kthvalue& call);

}  // namespace voxscope
