#include <algorithm>
#include <limits>

#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/rows.h"

namespace voxscope::cpu {
namespace {

// Between int64 and uint64, the one pair that a double cannot carry. The top bit marks what does not fit.
Index change_sign(const Cast& call) {
  const std::uint64_t limit =
      call.output.dtype() == DType::int64 ? std::numeric_limits<std::int64_t>::max() : 0;
  Index clipped = 0;
  std::ranges::transform(std::span(call.input.data<std::uint64_t>(), call.input.count()),
                         call.output.data<std::uint64_t>(), [&](std::uint64_t bits) {
                           clipped += bits >> 63;
                           return bits >> 63 == 0 ? bits : limit;
                         });
  return clipped;
}

// narrow_row takes a bool for a uint8. Returns how many values would have been rounded above 1.
template <class Wide>
Index saturate_at_one(std::span<Wide> values) {
  const auto too_large = [](Wide value) { return value >= 1.5F; };
  const Index clipped = std::ranges::count_if(values, too_large);
  std::ranges::replace_if(values, too_large, Wide{1});
  return clipped;
}

template <class Wide>
Index convert_through(const Cast& call) {
  if (call.output.dtype() == dtype_of<Wide>) {
    widen_row(call.input.dtype(), call.input.address(), call.input.count(), call.output.data<Wide>());
    return 0;
  }
  Run<Wide> wide;
  const bool to_bool = call.output.dtype() == DType::boolean;
  const bool in_place = call.input.dtype() == dtype_of<Wide> && !to_bool;
  Index clipped = 0;
  for (const Span& part : pieces({0, call.input.count()}, run_length)) {
    if (!in_place) widen_row(call.input.dtype(), call.input.address(part.begin), part.size(), wide.data());
    if (to_bool) clipped += saturate_at_one(std::span(wide.data(), part.size()));
    clipped +=
        narrow_row(in_place ? call.input.data<Wide>() + part.begin : wide.data(), part.size(),
                   call.output.dtype(), call.overflow == Overflow::saturate, call.output.address(part.begin));
  }
  return clipped;
}

Index convert_contiguous(const Cast& call) {
  const DType from = call.input.dtype();
  const DType to = call.output.dtype();
  if (is_integer(from) && is_integer(to) && size_of(from) == 8 && size_of(to) == 8) return change_sign(call);
  Index clipped = 0;
  visit_wide({from, to}, [&]<class Wide>(Wide) { clipped = convert_through<Wide>(call); });
  return clipped;
}

void convert(const Cast& call, const Context& context) {
  if (call.input.dtype() == call.output.dtype()) return copy(call.input, call.output);
  const Tensor converted =
      call.output.is_contiguous() ? call.output : Tensor(call.output.dtype(), call.output.shape());
  context.count_clipped(convert_contiguous({call.input.contiguous(), converted, call.overflow}));
  if (!call.output.is_contiguous()) copy(converted, call.output);
}

}  // namespace

void compute(const Cast& call, const Context& context) {
  const Index count = call.input.count();
  if (count <= task_length) return convert(call, context);
  const Shape& shape = call.input.shape();
  const int axis = std::ranges::find_if(shape, [](Index extent) { return extent > 1; }) - shape.begin();
  for_each_piece(
      shape[axis], std::max<Index>(1, task_length / (count / shape[axis])), context, [&](Span part) {
        compute(Cast{call.input.slice(axis, part), call.output.slice(axis, part), call.overflow}, context);
      });
}

}  // namespace voxscope::cpu
