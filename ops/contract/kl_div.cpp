#include "ops/contract/kl_div.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ops/contract/checks.h"

namespace voxscope {
namespace {

std::optional<Shape> broadcast(Shape longer, Shape shorter) {
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  for (auto extent = longer.end() - std::ssize(shorter); const Index other : shorter) {
    if (*extent == 1) *extent = other;
    if (other != 1 && other != *extent) return std::nullopt;
    ++extent;
  }
  return longer;
}

Shape checked_loss_shape(const Tensor& self, const Tensor& target, Reduction reduction) {
  require_present({{"self", self}, {"target", target}});
  require_input("self", self, floats_and());
  require_input("target", target, floats_and());
  if (reduction < Reduction::none || reduction > Reduction::batchmean) {
    fail(ErrorCode::bad_argument, "reduction is {}; use 0 (none), 1 (mean), 2 (sum) or 3 (batchmean)",
         std::to_underlying(reduction));
  }
  return loss_shape(self, target);
}

}  // namespace

Shape output_shape(const KlDiv& call) {
  const Shape loss = checked_loss_shape(call.self, call.target, call.reduction);
  return call.reduction == Reduction::none ? loss : Shape{1};
}

Shape output_shape(const KlDivBackward& call) {
  require_present({{"grad_output", call.grad_output}});
  const Shape loss = checked_loss_shape(call.self, call.target, call.reduction);
  require_input("grad_output", call.grad_output, floats_and());
  // Whatever shape the forward call's one-element result had, its gradient may have too.
  const bool of_a_total = call.reduction != Reduction::none && call.grad_output.count() == 1;
  if (!of_a_total && broadcast(call.grad_output.shape(), loss) != loss) {
    fail(ErrorCode::bad_argument, "grad_output has shape {}, which does not broadcast to the loss's {}",
         describe(call.grad_output.shape()), describe(loss));
  }
  return call.self.shape();
}

void validate(const KlDiv& call) {
  require_present({{"out", call.out}});
  Shape shape = output_shape(call);
  if (call.reduction != Reduction::none && call.out.count() == 1) shape = call.out.shape();
  require_output("out", call.out, floats_and(), shape, {call.self, call.target});
}

void validate(const KlDivBackward& call) {
  require_present({{"out", call.out}});
  require_output("out", call.out, {call.self.dtype()}, output_shape(call),
                 {call.grad_output, call.self, call.target});
}

Shape loss_shape(const Tensor& self, const Tensor& target) {
  if (std::optional<Shape> shape = broadcast(self.shape(), target.shape())) return *std::move(shape);
  fail(ErrorCode::bad_argument,
       "self has shape {} and target {}; from the right, each pair of extents must be equal or hold a 1",
       describe(self.shape()), describe(target.shape()));
}

double divisor_of(Reduction reduction, const Shape& loss) {
  if (reduction == Reduction::mean) return static_cast<double>(element_count(loss));
  return reduction == Reduction::batchmean && !loss.empty() ? static_cast<double>(loss.front()) : 1;
}

Tensor broadcast_to(const Tensor& tensor, const Shape& shape) {
  Shape strides(shape.size());
  for (int back = 1; back <= std::min<Index>(tensor.rank(), std::ssize(shape)); ++back) {
    const int axis = tensor.rank() - back;
    if (tensor.extent(axis) != 1) strides.end()[-back] = tensor.stride(axis);
  }
  return tensor.view(shape, strides);
}

}  // namespace voxscope
