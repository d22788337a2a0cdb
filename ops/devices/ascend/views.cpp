#include "ops/devices/ascend/views.h"

#include <algorithm>

#include "core/data/error.h"

namespace voxscope::ascend {
namespace {

void cut(const Tensor& tensor, int axis, Index most_elements, std::vector<Tensor>& parts) {
  if (tensor.count() <= most_elements) return parts.push_back(tensor);
  const Index step = std::max<Index>(1, most_elements / (tensor.count() / tensor.extent(axis)));
  for (const Span& span : pieces({0, tensor.extent(axis)}, step))
    cut(tensor.slice(axis, span), axis + 1, most_elements, parts);
}

}  // namespace

std::vector<Tensor> chunks(const Tensor& tensor, Index most_elements) {
  std::vector<Tensor> parts;
  if (tensor.count() > 0) cut(tensor, 0, most_elements, parts);
  return parts;
}

Shape broadcast_shape(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  Shape both = a;
  for (auto extent = both.end() - std::ssize(b); const Index other : b) {
    if (*extent != other && *extent != 1 && other != 1)
      fail(ErrorCode::bad_argument, "the shapes {} and {} do not broadcast", describe(a), describe(b));
    if (*extent == 1) *extent = other;
    ++extent;
  }
  return both;
}

Tensor broadcast(const Tensor& tensor, const Shape& shape) {
  Shape strides(shape.size() - tensor.rank(), 0);
  for (int axis = 0; axis < tensor.rank(); ++axis)
    strides.push_back(tensor.extent(axis) == 1 ? 0 : tensor.stride(axis));
  return tensor.view(shape, strides);
}

}  // namespace voxscope::ascend
