#pragma once

#include <vector>

#include "core/data/tensor.h"

// Views of tensors of any rank.
namespace voxscope::ascend {

/// Views of at most `most_elements` that cover a tensor, in row-major order. Tensors of one shape are cut
/// alike.
std::vector<Tensor> chunks(const Tensor& tensor, Index most_elements);

/// The shape that both stretch to, matched from the last axis. Refuses shapes that do not fit each other.
Shape broadcast_shape(Shape a, Shape b);

/// A view that repeats `tensor` to such a shape.
Tensor broadcast(const Tensor& tensor, const Shape& shape);

}  // namespace voxscope::ascend
