// Moving, converting and combining tensors on the device.

#include <cmath>

#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/limits.h"
#include "ops/devices/ascend/lowering.h"
#include "ops/devices/ascend/views.h"

namespace voxscope::ascend {
namespace {

constexpr DType f32 = DType::float32;

Tensor launched(const HelperCall& call, const Lowering& on) {
  on.context.check_stop();
  on.npu.launch(call);
  return call.out;
}

// On an A2, only the slow AI CPU casts between uint16 and floats.
Tensor cast(Tensor from, const Tensor& to, const Lowering& on) {
  if ((from.dtype() == DType::uint16 && is_floating(to.dtype())) ||
      (is_floating(from.dtype()) && to.dtype() == DType::uint16))
    from = on.as(DType::int32, from);
  return launched({Helper::cast, {from}, to}, on);
}

Tensor elementwise(Helper helper, const std::vector<Tensor>& inputs, DType dtype, const Lowering& on,
                   Index number = 0) {
  Shape shape;
  for (const Tensor& input : inputs) shape = broadcast_shape(shape, input.shape());
  return launched({helper, inputs, on.allocate(dtype, shape), number}, on);
}

Index count_false(const Tensor& mask, const Lowering& on) {
  const Tensor count(DType::int64, {});
  on.store(launched({Helper::reduce_sum, {mask}, on.allocate(DType::int64, {})}, on), count);
  // A faulty device may give any number.
  return mask.count() - std::clamp<Index>(*count.data<Index>(), 0, mask.count());
}

// CANN's Cast truncates and wraps, so it is given whole numbers that `dtype` holds.
Tensor rounded_for(DType dtype, const Tensor& values, const Lowering& on) {
  const int bits = 8 * static_cast<int>(size_of(dtype));
  const double lowest = dtype == DType::int8 || dtype == DType::int16 ? -std::ldexp(1, bits - 1) : 0;
  const Tensor low = on.constant(lowest);
  const Tensor high = on.constant(lowest + std::ldexp(1, bits) - 1);
  // Floats of this size have no fraction, so adding it rounds to nearest, and to even on a tie.
  const Tensor shift = on.constant(0x1.8p23);
  const Tensor whole = on.difference(on.sum(values, shift), shift);
  const Tensor not_low = on.at_least(whole, low);
  const Tensor not_high = on.at_least(high, whole);
  on.context.count_clipped(count_false(not_low, on) + count_false(not_high, on));
  return on.where(not_low, on.where(not_high, whole, high), low);
}

}  // namespace

void require_device_size(const Shape& shape) {
  if (element_count(shape) >= most_device_elements)
    fail(ErrorCode::too_large, "a block of shape {} has 2^30 elements or more", describe(shape));
}

Tensor Lowering::allocate(DType dtype, const Shape& shape) const {
  require_device_size(shape);
  return npu.allocate(dtype, shape);
}

Tensor Lowering::resident(const Tensor& tensor) const {
  if (npu.holds(tensor)) return tensor;
  require_device_size(tensor.shape());
  if (const std::string reason = value_objection(tensor); !reason.empty()) decline(reason);
  return npu.uploaded(tensor, counts);
}

Tensor Lowering::as(DType dtype, const Tensor& tensor) const {
  Tensor there = resident(tensor);
  if (there.dtype() == dtype && there.is_contiguous()) return there;
  return cast(there, allocate(dtype, there.shape()), *this);
}

Tensor Lowering::constant(DType dtype, const Shape& shape, const std::vector<double>& values) const {
  return npu.uploaded(Tensor::of(dtype, shape, values), counts);
}

void Lowering::store(const Tensor& from, const Tensor& to) const {
  if (npu.holds(to)) {
    cast(resident(from), to, *this);
  } else if (npu.holds(from)) {
    npu.download(as(to.dtype(), from), to, counts);
  } else {
    execute(cpu_backend(), Cast{from, to}, context);
  }
}

void Lowering::convert(const Tensor& from, const Tensor& to) const {
  const DType dtype = to.dtype();
  if (holds_exactly(dtype, from.dtype())) return store(from, to);
  if (npu.holds(from) && holds_exactly(f32, from.dtype()) && is_integer(dtype) && size_of(dtype) <= 2)
    return store(rounded_for(dtype, as(f32, from), *this), to);
  // Float32 cannot tell where the other types end, so the host does those.
  const auto on_host = [&](const Tensor& tensor) {
    return npu.holds(tensor) ? Tensor(tensor.dtype(), tensor.shape()) : tensor;
  };
  const Cast cast{on_host(from), on_host(to)};
  if (npu.holds(from)) store(from, cast.input);
  execute(cpu_backend(), cast, context);
  if (npu.holds(to)) store(cast.output, to);
}

void Lowering::fill(const Tensor& tensor, double value) const {
  store(broadcast(constant(tensor.dtype(), {1}, {value}), tensor.shape()), tensor);
}

Tensor Lowering::picked(const Tensor& tensor, int axis, const std::vector<double>& indices) const {
  Shape shape = tensor.shape();
  shape[axis] = std::ssize(indices);
  const Tensor table = constant(DType::int32, {shape[axis]}, indices);
  return launched({Helper::index_select, {resident(tensor), table}, allocate(tensor.dtype(), shape), axis},
                  *this);
}

Tensor Lowering::sum(const Tensor& a, const Tensor& b) const {
  return elementwise(Helper::add, {a, b}, f32, *this, 1);
}

Tensor Lowering::difference(const Tensor& a, const Tensor& b) const {
  return elementwise(Helper::add, {a, b}, f32, *this, -1);
}

Tensor Lowering::product(const Tensor& a, const Tensor& b) const {
  return elementwise(Helper::mul, {a, b}, f32, *this);
}

Tensor Lowering::at_least(const Tensor& a, const Tensor& b) const {
  return elementwise(Helper::ge_tensor, {a, b}, DType::boolean, *this);
}

Tensor Lowering::where(const Tensor& condition, const Tensor& yes, const Tensor& no) const {
  // Only the slow AI CPU chooses between 16-bit integers.
  if (is_integer(yes.dtype()) && size_of(yes.dtype()) == 2)
    return as(yes.dtype(), where(condition, as(DType::int32, yes), as(DType::int32, no)));
  return elementwise(Helper::s_where, {condition, yes, no}, yes.dtype(), *this);
}

}  // namespace voxscope::ascend
