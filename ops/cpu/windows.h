#pragma once

#include <vector>

#include "core/data/context.h"
#include "ops/contract/statistics.h"

// Statistics of the box around each voxel. The tensors have the five image axes, any real dtype and any
// strides. `window` holds the box's extent along each axis, and `block` reaches that less one beyond the
// output.
namespace voxscope::cpu {

/// The longest side of a window.
constexpr Index widest_window = 201;

/// Sums are kept in double. A NaN or an infinity among the values gives NaN.
void window_variance(const Tensor& block, const Shape& window, Index correction, const Tensor& output,
                     const Context& context);

/// The value of that rank in the order of Kthvalue, and its row-major position in the window. Either output
/// may be null.
void window_kth(const Tensor& block, const Shape& window, const RankRule& rank, const Tensor& values,
                const Tensor& indices, const Context& context);

/// The part of a block that the windows of `outputs` cover.
Region inputs_of(Region outputs, const Shape& window);

/// Cuts `outputs` into boxes of one volume each, which share few inputs. The inputs of a box are at most
/// `most_inputs`, unless one window has more, and at most `longest_side` along any axis.
std::vector<Region> window_boxes(const Region& outputs, const Shape& window, Index most_inputs,
                                 Index longest_side = INT32_MAX);

}  // namespace voxscope::cpu
