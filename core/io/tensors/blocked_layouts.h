#pragma once

#include <string>

#include "core/data/tensor.h"

// Ascend's layouts, which cut an axis into padded blocks.
namespace voxscope {

/// NC1HWC0, NDC1HWC0 or FRACTAL_NZ.
bool is_blocked_layout(const std::string& layout);

/// `true_shape`, once it is known to fit what is stored. Asks for it if it is empty, since padding cannot be
/// told from values.
Shape unblocked_shape(const std::string& layout, const Shape& stored, const Shape& true_shape);

/// As NCHW, NCDHW or a stack of matrices, of a shape that `unblocked_shape` gave.
Tensor unblocked(const std::string& layout, const Tensor& stored, const Shape& shape);

/// A view whose last axis is first.
Tensor with_axes_reversed(const Tensor& tensor);

}  // namespace voxscope
