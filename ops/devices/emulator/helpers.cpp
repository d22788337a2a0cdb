// The small operators that the back end puts between the others. Arithmetic is emulated in float32 only.

#include <cmath>
#include <cstring>

#include "ops/contract/checks.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/cann/operators.h"
#include "ops/devices/ascend/chips.h"
#include "ops/devices/ascend/views.h"
#include "ops/devices/emulator/executor.h"

using namespace voxscope;
using namespace voxscope::emulator;

namespace {

constexpr DType f32 = DType::float32;

// Fills `output` from `inputs`. All are dense, and have one shape.
using Loop = std::function<void(const std::vector<Tensor>& inputs, const Tensor& output)>;

void in_chunks(const std::vector<Tensor>& inputs, const Tensor& output, const Loop& loop) {
  constexpr Index length = 1 << 16;
  std::vector<std::vector<Tensor>> parts;
  for (const Tensor& input : inputs) parts.push_back(ascend::chunks(input, length));
  const std::vector<Tensor> targets = ascend::chunks(output, length);
  parallel_for(std::ssize(targets), {}, [&](Index i) {
    std::vector<Tensor> dense;
    for (const std::vector<Tensor>& each : parts) dense.push_back(each[i].contiguous());
    const Tensor result(output.dtype(), targets[i].shape());
    loop(dense, result);
    copy(result, targets[i]);
  });
}

// Gives the work a kernel that runs `loop` on the inputs, broadcast to the output's shape.
void elementwise(Work& work, std::vector<Tensor> inputs, const Tensor& output, DType dtype,
                 const Loop& loop) {
  Shape shape;
  for (const Tensor& input : inputs) shape = ascend::broadcast_shape(shape, input.shape());
  require_present({{"out", output}});
  require_output("out", output, {dtype}, shape, {});
  for (Tensor& input : inputs) input = ascend::broadcast(input, shape);
  work.kernel = [=] { in_chunks(inputs, output, loop); };
}

Tensor input_of(Work& work, std::string_view argument, const aclTensor* handle, const DTypes& accepted) {
  Tensor tensor = work.in(handle);
  require_present({{argument, tensor}});
  require_input(argument, tensor, accepted);
  return tensor;
}

template <class Operation>
void binary(Work& work, const aclTensor* self, const aclTensor* other, aclTensor* out, Operation operation) {
  using Result = decltype(operation(0.0F, 0.0F));
  const std::vector inputs{input_of(work, "self", self, {f32}), input_of(work, "other", other, {f32})};
  elementwise(work, inputs, work.out(out), std::is_same_v<Result, bool> ? DType::boolean : f32,
              [operation](const std::vector<Tensor>& in, const Tensor& result) {
                std::transform(in[0].data<float>(), in[0].data<float>() + result.count(), in[1].data<float>(),
                               result.data<Result>(), operation);
              });
}

void choose(const std::vector<Tensor>& in, const Tensor& result) {
  visit_real(result.dtype(), [&]<class T>(T) {
    for (Index i = 0, count = result.count(); i < count; ++i)
      result.data<T>()[i] = in[in[0].data<uint8_t>()[i] != 0 ? 1 : 2].data<T>()[i];
  });
}

// CANN's Cast truncates and wraps, where the contract's rounds and saturates.
void truncate(const std::vector<Tensor>& in, const Tensor& result) {
  const Index size = size_of(result.dtype());
  for (Index i = 0, count = result.count(); i < count; ++i) {
    const auto number = ExactNumber::at(in[0].dtype(), in[0].address(i));
    const __int128_t whole = result.dtype() == DType::boolean         ? static_cast<int>(number != 0)
                             : std::abs(number.to_double()) < 0x1p100 ? number.to_integer()
                                                                      : 0;
    std::memcpy(result.address(i), &whole, size);
  }
}

void cast(const Cast& call) {
  const DType dtype = call.output.dtype();
  if (dtype == call.input.dtype()) return copy(call.input, call.output);
  if (is_floating(dtype)) return execute(cpu_backend(), call);
  in_chunks({call.input}, call.output, truncate);
}

void require_asked_dtype(const Tensor& out, aclDataType dtype) {
  if (out && ascend::code_of(out.dtype()) != dtype)
    fail(ErrorCode::bad_argument, "out is {}, which is not the dtype that is asked for", name(out.dtype()));
}

void pick_along(const Tensor& self, int axis, const Tensor& index, const Tensor& out) {
  const std::vector<double> places = index.values();
  for (const double place : places) {
    if (place < 0 || place >= static_cast<double>(self.extent(axis)))
      refuse(ACL_ERROR_RT_AICORE_EXCEPTION,
             text("index {} is outside an axis of {}", place, self.extent(axis)));
  }
  const Tensor from = self.contiguous();
  const Tensor to = out.is_contiguous() ? out : Tensor(out.dtype(), out.shape());
  const Index run = row_major_strides(self.shape())[axis];
  const Index bytes = run * size_of(self.dtype());
  for (Index line = 0, done = 0, count = out.count(); done < count; ++line) {
    for (const double place : places) {
      std::memcpy(to.address(done),
                  from.address((line * self.extent(axis) + static_cast<Index>(place)) * run), bytes);
      done += run;
    }
  }
  if (!out.is_contiguous()) copy(to, out);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out,
                                      uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan("Cast", workspace_size, executor, [&](Work& work) {
    Cast call{work.in(self), work.out(out), Overflow::to_infinity};
    require_asked_dtype(call.output, dtype);
    work.kernel = [call] { cast(call); };
    return call;
  });
}

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                             aclTensor* out, uint64_t* workspace_size,
                                             aclOpExecutor** executor) {
  return plan_work("IndexSelect", workspace_size, executor, [&](Work& work) {
    const Tensor values = input_of(work, "self", self, real_dtypes());
    const Tensor places = input_of(work, "index", index, {DType::int32, DType::int64});
    const Tensor picked = work.out(out);
    require_present({{"out", picked}});
    if (values.rank() == 0 || places.rank() > 1)
      fail(ErrorCode::bad_argument, "self must have an axis, and index at most one");
    const int axis = axis_named(dim, values.rank());
    Shape shape = values.shape();
    shape[axis] = places.count();
    require_output("out", picked, {values.dtype()}, shape, {});
    work.kernel = [=] { pick_along(values, axis, places, picked); };
  });
}

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                     aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan_work("Add", workspace_size, executor, [&](Work& work) {
    const std::optional<Scalar> factor = value_of(alpha);
    require_present({{"alpha", factor}});
    binary(work, self, other, out, [times = static_cast<float>(factor->real.to_double())](float a, float b) {
      return a + times * b;
    });
  });
}

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan_work("Mul", workspace_size, executor,
                   [&](Work& work) { binary(work, self, other, out, std::multiplies<float>()); });
}

aclnnStatus aclnnGeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan_work("GeTensor", workspace_size, executor,
                   [&](Work& work) { binary(work, self, other, out, std::greater_equal<float>()); });
}

aclnnStatus aclnnSWhereGetWorkspaceSize(const aclTensor* condition, const aclTensor* self,
                                        const aclTensor* other, aclTensor* out, uint64_t* workspace_size,
                                        aclOpExecutor** executor) {
  return plan_work("SWhere", workspace_size, executor, [&](Work& work) {
    std::vector inputs{input_of(work, "condition", condition, {DType::boolean, DType::uint8}),
                       input_of(work, "self", self, real_dtypes())};
    inputs.push_back(input_of(work, "other", other, {inputs[1].dtype()}));
    elementwise(work, inputs, work.out(out), inputs[1].dtype(), choose);
  });
}

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims, bool keep_dims,
                                           aclDataType dtype, aclTensor* out, uint64_t* workspace_size,
                                           aclOpExecutor** executor) {
  return plan_work("ReduceSum", workspace_size, executor, [&](Work& work) {
    const Tensor mask = input_of(work, "self", self, {DType::boolean});
    const Tensor sum = work.out(out);
    const std::optional<Shape> axes = values_of(dims);
    require_present({{"dims", axes}, {"out", sum}});
    require_asked_dtype(sum, dtype);
    if (!axes->empty() && std::ssize(*axes) != mask.rank())
      fail(ErrorCode::bad_argument, "dims is {}; only the sum over every axis is emulated", describe(*axes));
    require_output("out", sum, {DType::int64}, Shape(keep_dims ? mask.rank() : 0, 1), {});
    work.kernel = [=] {
      const Tensor dense = mask.contiguous();
      *sum.data<int64_t>() = dense.count() - std::ranges::count(dense.bytes(), std::byte{0});
    };
  });
}

VOXSCOPE_SECOND_PHASE(Cast)
VOXSCOPE_SECOND_PHASE(IndexSelect)
VOXSCOPE_SECOND_PHASE(Add)
VOXSCOPE_SECOND_PHASE(Mul)
VOXSCOPE_SECOND_PHASE(GeTensor)
VOXSCOPE_SECOND_PHASE(SWhere)
VOXSCOPE_SECOND_PHASE(ReduceSum)

// NOLINTEND(readability-identifier-naming)
