#include "ops/contract/statistics.h"

#include <algorithm>

#include "ops/contract/checks.h"

namespace voxscope {
namespace {

Shape reduced_shape(const Shape& shape, const std::vector<bool>& reduced, bool keepdim) {
  Shape kept;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!reduced[axis] || keepdim) kept.push_back(reduced[axis] ? 1 : shape[axis]);
  }
  return kept;
}

std::vector<bool> named_axes(const std::vector<Index>& dims, int rank) {
  std::vector<bool> named(std::max(1, rank), dims.empty());
  for (const Index dim : dims) {
    const int axis = axis_named(dim, rank);
    if (named[axis])
      fail(ErrorCode::bad_argument, "dim is {}, which names axis {} twice", describe(dims), axis);
    named[axis] = true;
  }
  named.resize(rank);
  return named;
}

void check_k(Index k, Index count) {
  if (count == 0) fail(ErrorCode::bad_argument, "k is {}, but the axis is empty", k);
  if (k < 1 || k > count) {
    fail(ErrorCode::bad_argument, "k is {}, but the axis has {} values; use 1 to {}", k, count, count);
  }
}

}  // namespace

Shape output_shape(const Var& call) {
  require_present({{"self", call.self}});
  require_input("self", call.self, floats_and());
  return reduced_shape(call.self.shape(), reduced_axes(call), call.keepdim);
}

Shape output_shape(const Kthvalue& call) {
  require_present({{"self", call.self}});
  require_input("self", call.self, number_dtypes());
  const int axis = axis_named(call.dim, call.self.rank());
  check_k(call.k, call.self.rank() == 0 ? 1 : call.self.extent(axis));
  return reduced_shape(call.self.shape(), named_axes({axis}, call.self.rank()), call.keepdim);
}

void validate(const Var& call) {
  require_present({{"out", call.out}});
  require_output("out", call.out, floats_and(), output_shape(call), {call.self});
}

void validate(const Kthvalue& call) {
  require_present({{"values", call.values}, {"indices", call.indices}});
  const Shape shape = output_shape(call);
  require_output("values", call.values, {call.self.dtype()}, shape, {call.self});
  require_output("indices", call.indices, {DType::int64}, shape, {call.self, call.values});
}

void validate(const KthOverAxes& call) {
  require_present({{"input", call.input}});
  require_input("input", call.input, real_dtypes());
  const Shape& shape = call.input.shape();
  if (call.axes < 0 || call.axes > call.input.rank()) {
    fail(ErrorCode::bad_argument, "axes is {}, but the input has shape {}", call.axes, describe(shape));
  }
  const Index count = element_count({shape.begin(), shape.begin() + call.axes});
  check_k(call.k, count);
  const Shape kept(shape.begin() + call.axes, shape.end());
  if (call.values) require_output("values", call.values, {call.input.dtype()}, kept, {call.input});
  const DTypes wide_enough = count > INT32_MAX ? DTypes{DType::int64} : DTypes{DType::int32, DType::int64};
  if (call.indices) require_output("indices", call.indices, wide_enough, kept, {call.input});
}

std::vector<bool> reduced_axes(const Var& call) {
  return named_axes(call.dim, call.self.rank());
}

Tensor with_axes_first(const Tensor& tensor, const std::vector<bool>& chosen) {
  std::vector<int> order;
  for (const bool wanted : {true, false}) {
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (chosen[axis] == wanted) order.push_back(axis);
    }
  }
  return tensor.permute(order);
}

KthOverAxes as_kth_over_axes(const Kthvalue& call) {
  const std::vector<bool> ranked = named_axes({call.dim}, call.self.rank());
  const auto squeezed = [&](const Tensor& output) {
    if (!call.keepdim) return output;
    return output.view(reduced_shape(output.shape(), ranked, false),
                       reduced_shape(output.strides(), ranked, false));
  };
  return {with_axes_first(call.self, ranked), std::min(1, call.self.rank()), call.k, squeezed(call.values),
          squeezed(call.indices)};
}

void validate(const WindowVar& call) {
  require_present({{"input", call.input}, {"output", call.output}});
  require_output("output", call.output, real_dtypes(), stacked_windows(call.input, call.window, {}).shape(),
                 {call.input});
}

void validate(const WindowKth& call) {
  require_present({{"input", call.input}, {"rank", call.rank}});
  const Shape shape = stacked_windows(call.input, call.window, {}).shape();
  if (call.values) require_output("values", call.values, {call.input.dtype()}, shape, {call.input});
  if (call.indices)
    require_output("indices", call.indices, {DType::int32, DType::int64}, shape, {call.input});
}

Tensor stacked_windows(const Tensor& block, const Shape& window, const std::vector<int>& axes) {
  if (std::ssize(window) != block.rank() || !std::ranges::equal(window, block.shape(), std::less_equal{}))
    fail(ErrorCode::bad_argument, "the window {} does not fit in {}", describe(window),
         describe(block.shape()));
  Shape shape;
  Shape strides;
  for (const int axis : axes) {
    shape.push_back(window[axis]);
    strides.push_back(block.stride(axis));
  }
  for (int axis = 0; axis < block.rank(); ++axis) shape.push_back(block.extent(axis) - window[axis] + 1);
  strides.append_range(block.strides());
  return block.view(shape, strides);
}

}  // namespace voxscope
