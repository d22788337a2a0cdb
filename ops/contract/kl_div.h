#pragma once

#include "core/data/tensor.h"

namespace [[gnu::visibility("default")]] voxscope {

/// With CANN's numbers. `batchmean` divides the sum by the first extent of the broadcast shape.
enum class Reduction : Index { none, mean, sum, batchmean };

/// `self` holds log-probabilities. It and `target` broadcast against each other.
struct KlDiv {
  Tensor self;
  Tensor target;
  Reduction reduction = Reduction::mean;
  bool log_target = false;
  /// With a reduction, any tensor of one element.
  Tensor out;
};

/// The gradient of KlDiv by `self`, whose values it never reads.
struct KlDivBackward {
  Tensor grad_output;
  Tensor self;
  Tensor target;
  Reduction reduction = Reduction::mean;
  bool log_target = false;
  Tensor out;
};

Shape output_shape(const KlDiv& call);
Shape output_shape(const KlDivBackward& call);

void validate(const KlDiv& call);
void validate(const KlDivBackward& call);

/// The shape of the pointwise loss.
Shape loss_shape(const Tensor& self, const Tensor& target);

/// What the sum of a loss of this shape is divided by.
double divisor_of(Reduction reduction, const Shape& loss);

/// A view that repeats `tensor` along the axes that it lacks or has only one of.
Tensor broadcast_to(const Tensor& tensor, const Shape& shape);

}  // namespace voxscope
