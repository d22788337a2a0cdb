#include "ops/devices/emulator/executor.h"

#include <algorithm>
#include <cstring>

#include "ops/contract/checks.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/chips.h"

namespace voxscope::emulator {
namespace {

constexpr int invalid = ACLNN_ERR_PARAM_INVALID;

struct TensorDescriptor : Object {
  DType dtype{};
  Shape shape;
  Shape strides;
  Index offset = 0;
  aclFormat format{};
  const std::byte* base = nullptr;
};

template <class T>
struct Held : Object {
  explicit Held(T held) : value(std::move(held)) {}
  T value;
};

DType dtype_of(aclDataType code) {
  if (const std::optional<DType> dtype = ascend::dtype_coded(code)) return *dtype;
  refuse(invalid, text("there is no dtype {}", static_cast<int>(code)));
}

Layout layout_of(aclFormat format) {
  // In the order of Layout, after `untagged`.
  constexpr std::array formats{ACL_FORMAT_ND,   ACL_FORMAT_NCL,   ACL_FORMAT_NCHW,
                               ACL_FORMAT_NHWC, ACL_FORMAT_NCDHW, ACL_FORMAT_NDHWC};
  const auto* found = std::ranges::find(formats, format);
  if (found == formats.end()) refuse(invalid, text("no operator takes format {}", static_cast<int>(format)));
  return static_cast<Layout>(found - formats.begin() + 1);
}

void require_aligned(const void* base) {
  if (reinterpret_cast<std::uintptr_t>(base) % 32 != 0)
    refuse(invalid, "a tensor's address is not a multiple of 32; reach a part of a buffer by the offset");
}

Tensor add_operand(Work& work, const aclTensor* handle, bool is_output) {
  if (handle == nullptr) return {};
  const auto tensor = object_at<TensorDescriptor>(handle, invalid, "tensor");
  double reach = 1;
  for (std::size_t axis = 0; axis < tensor->shape.size(); ++axis) {
    reach += (static_cast<double>(tensor->shape[axis]) - 1) * static_cast<double>(tensor->strides[axis]);
  }
  if (std::ranges::contains(tensor->shape, 0)) reach = 0;
  if (tensor->offset < 0 || reach < 0 || reach + static_cast<double>(tensor->offset) > 0x1p48) {
    refuse(invalid, "a tensor's shape, strides or offset are negative or beyond any allocation");
  }
  const Index size = size_of(tensor->dtype);
  const auto count = static_cast<Index>(reach);
  if (count > 0) device_bytes(tensor->base, (tensor->offset + count) * size, invalid);
  require_aligned(tensor->base);
  layout_of(tensor->format);
  const Tensor storage(tensor->dtype, {count});
  work.operands.push_back({tensor->base, tensor->offset * size, tensor->format, storage,
                           storage.view(tensor->shape, tensor->strides), is_output});
  return work.operands.back().view;
}

// What hardware refuses although the contract allows it.
void check_for_chip(const Work& work, const Call& call) {
  const bool checks_all =
      work.operation.starts_with("KlDiv") || work.operation.starts_with("Var") || work.operation == "Cast";
  const ascend::Chip chip = ascend::chip_named(chip_name());
  for (const Operand& operand : std::span(work.operands).first(checks_all ? work.operands.size() : 1)) {
    const DType dtype = operand.view.dtype();
    // The back end's table leaves this out, since it passes through float32.
    if (work.operation == "Linspace" && dtype == DType::int64 && chip == ascend::Chip::a2) continue;
    const std::string_view listed = std::string_view(work.operation).substr(0, work.operation.find("V2"));
    if (const std::string objection = ascend::dtype_objection(listed, dtype, chip); !objection.empty())
      refuse(invalid, objection);
  }
  const Operand& first = work.operands.front();
  if (work.operation == "UpsampleBilinear2d" && first.view.dtype() == DType::float64 &&
      first.format != ACL_FORMAT_NHWC) {
    refuse(invalid, "UpsampleBilinear2d takes float64 only as NHWC");
  }
  if (work.operation == "GridSampler3D" && first.format == ACL_FORMAT_NDHWC &&
      (first.view.dtype() != DType::float32 || std::get<GridSample>(call).mode != GridMode::linear ||
       first.view.extent(4) % 4 != 0)) {
    refuse(invalid, "GridSampler3D takes NDHWC only for linear float32 with a multiple of 4 channels");
  }
}

// Memory that was freed before the stream was synchronised is a fault of the kernel.
std::byte* bytes_of(const Operand& operand) {
  return device_bytes(operand.base + operand.offset, operand.storage.byte_size(),
                      ACL_ERROR_RT_AICORE_EXCEPTION);
}

void write_back(const Operand& operand) {
  if (has_fault("result")) {
    // Added, so that a second kernel does not undo what the first did.
    for (std::byte& byte : operand.storage.bytes())
      byte = static_cast<std::byte>(std::to_integer<int>(byte) + 0x41);
  }
  Tensor storage = operand.storage;
  if (storage.count() != operand.view.count()) {
    // The gaps keep what they hold, which may be another output.
    storage = Tensor(storage.dtype(), storage.shape());
    std::memcpy(storage.address(), bytes_of(operand), storage.byte_size());
    copy(operand.view, storage.view(operand.view.shape(), operand.view.strides()));
  }
  std::memcpy(bytes_of(operand), storage.address(), storage.byte_size());
}

void compute(const Work& work) {
  for (const Operand& operand : work.operands) {
    if (!operand.is_output && operand.view.count() > 0)
      std::memcpy(operand.storage.address(), bytes_of(operand), operand.storage.byte_size());
  }
  work.kernel();
  for (const Operand& operand : work.operands) {
    if (operand.is_output && operand.view.count() > 0) write_back(operand);
  }
}

template <class Handle>
Handle* created(const std::function<std::shared_ptr<Object>()>& make) {
  void* handle = nullptr;
  guarded([&] {
    fail_if_asked("descriptor", invalid);
    handle = add_object(make());
  });
  return static_cast<Handle*>(handle);
}

template <class Kind>
aclnnStatus destroy(const void* handle, const std::string& what) {
  return guarded([&] {
    if (handle != nullptr) object_at<Kind>(handle, invalid, what);
    objects().erase(handle);
  });
}

template <class T>
std::vector<T> list_at(const T* values, uint64_t count) {
  if (count > 0 && values == nullptr) refuse(invalid, "a list that is not empty is null");
  return {values, values + count};
}

// `index` counts the inputs, the outputs, or without `of_outputs` both.
aclnnStatus move_operand(aclOpExecutor* executor, std::optional<bool> of_outputs, std::size_t index,
                         aclTensor* tensor, void* address) {
  return guarded([&] {
    if (executor == nullptr || tensor == nullptr || address == nullptr)
      refuse(ACLNN_ERR_PARAM_NULLPTR, "the executor, the tensor or the address is null");
    const auto work = object_at<Work>(executor, invalid, "executor");
    const auto descriptor = object_at<TensorDescriptor>(tensor, invalid, "tensor");
    require_aligned(address);
    std::vector<Operand*> counted;
    for (Operand& operand : work->operands) {
      if (of_outputs.value_or(operand.is_output) == operand.is_output) counted.push_back(&operand);
    }
    if (index >= counted.size())
      refuse(invalid, text("the index is {}, and there are {} such tensors", index, counted.size()));
    descriptor->base = counted[index]->base = static_cast<std::byte*>(address);
  });
}

}  // namespace

Tensor Work::in(const aclTensor* tensor) {
  return add_operand(*this, tensor, false);
}

Tensor Work::out(const aclTensor* tensor) {
  return add_operand(*this, tensor, true);
}

std::optional<Shape> values_of(const aclIntArray* array) {
  if (array == nullptr) return std::nullopt;
  return object_at<Held<Shape>>(array, invalid, "array")->value;
}

std::optional<Scalar> value_of(const aclScalar* scalar) {
  if (scalar == nullptr) return std::nullopt;
  return object_at<Held<Scalar>>(scalar, invalid, "scalar")->value;
}

Layouts layouts_of(const aclTensor* input, const aclTensor* output) {
  if (input == nullptr || output == nullptr) return {};
  return {layout_of(object_at<TensorDescriptor>(input, invalid, "tensor")->format),
          layout_of(object_at<TensorDescriptor>(output, invalid, "tensor")->format)};
}

aclnnStatus plan(const char* operation, uint64_t* workspace_size, aclOpExecutor** executor,
                 const std::function<Call(Work&)>& make_call) {
  return plan_work(operation, workspace_size, executor, [&](Work& work) {
    const Call call = make_call(work);
    std::visit([](const auto& each) { validate(each); }, call);
    check_for_chip(work, call);
    if (!work.kernel) work.kernel = [call] { execute(cpu_backend(), call); };
  });
}

aclnnStatus plan_work(const char* operation, uint64_t* workspace_size, aclOpExecutor** executor,
                      const std::function<void(Work&)>& prepare) {
  return guarded([&] {
    if (workspace_size == nullptr || executor == nullptr)
      refuse(ACLNN_ERR_PARAM_NULLPTR, "a pointer for a result is null");
    const auto work = std::make_shared<Work>();
    work->operation = operation;
    require_context();
    prepare(*work);
    fail_if_asked("plan", ACLNN_ERR_INNER_NULLPTR);
    // It is never touched. It is asked for so that a caller that neglects it fails here as on hardware.
    for (const Operand& operand : work->operands) {
      if (!operand.is_output) work->workspace_size += operand.storage.byte_size();
    }
    *workspace_size = has_fault("workspace") ? uint64_t{1} << 60 : work->workspace_size;
    *executor = static_cast<aclOpExecutor*>(add_object(work));
  });
}

aclnnStatus launch(const char* operation, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                   aclrtStream stream) {
  return guarded([&] {
    if (executor == nullptr) refuse(ACLNN_ERR_PARAM_NULLPTR, "the executor is null");
    const auto work = object_at<Work>(executor, invalid, "executor");
    if (!work->repeatable) objects().erase(executor);
    if (work->operation != operation)
      refuse(invalid, text("the executor is for {}, and not {}", work->operation, operation));
    const auto queued = stream_at(stream);
    if (workspace_size < work->workspace_size)
      refuse(invalid, text("the workspace has {} bytes, and needs {}", workspace_size, work->workspace_size));
    if (work->workspace_size > 0)
      device_bytes(workspace, work->workspace_size, workspace == nullptr ? ACLNN_ERR_PARAM_NULLPTR : invalid);
    fail_if_asked("launch", ACLNN_ERR_RUNTIME_ERROR);
    // A copy, since a repeatable executor may be given other addresses before this runs.
    queued->queue.emplace_back([launched = *work, workspace] {
      if (launched.workspace_size > 0)
        device_bytes(workspace, launched.workspace_size, ACL_ERROR_RT_AICORE_EXCEPTION);
      if (!is_dry()) compute(launched);
    });
  });
}

}  // namespace voxscope::emulator

using namespace voxscope;
using namespace voxscope::emulator;

// NOLINTBEGIN(readability-identifier-naming)

aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* /*storage_shape*/,
                           uint64_t /*storage_rank*/, void* address) {
  return created<aclTensor>([&] {
    auto tensor = std::make_shared<TensorDescriptor>();
    tensor->dtype = dtype_of(dtype);
    tensor->shape = list_at(shape, rank);
    tensor->strides = strides == nullptr ? row_major_strides(tensor->shape) : list_at(strides, rank);
    tensor->offset = offset;
    tensor->format = format;
    tensor->base = static_cast<std::byte*>(address);
    return tensor;
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dtype) {
  return created<aclScalar>([&] {
    if (value == nullptr) refuse(ACLNN_ERR_PARAM_NULLPTR, "the value is null");
    Scalar scalar{.dtype = dtype_of(dtype)};
    const DType part = part_dtype(scalar.dtype);
    scalar.real = ExactNumber::at(part, value);
    if (part != scalar.dtype)
      scalar.imaginary = ExactNumber::at(part, static_cast<std::byte*>(value) + size_of(part)).to_double();
    return std::make_shared<Held<Scalar>>(scalar);
  });
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) {
  return created<aclIntArray>([&] { return std::make_shared<Held<Shape>>(list_at(values, count)); });
}

aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) {
  return created<aclFloatArray>(
      [&] { return std::make_shared<Held<std::vector<float>>>(list_at(values, count)); });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  return destroy<TensorDescriptor>(tensor, "tensor");
}

aclnnStatus aclDestroyScalar(const aclScalar* scalar) {
  return destroy<Held<Scalar>>(scalar, "scalar");
}

aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  return destroy<Held<Shape>>(array, "array");
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) {
  return destroy<Held<std::vector<float>>>(array, "array");
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return guarded([&] {
    if (executor == nullptr) refuse(ACLNN_ERR_PARAM_NULLPTR, "the executor is null");
    object_at<Work>(executor, invalid, "executor")->repeatable = true;
  });
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
  return move_operand(executor, false, index, tensor, address);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
  return move_operand(executor, true, index, tensor, address);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* address) {
  return move_operand(executor, std::nullopt, index, tensor, address);
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return destroy<Work>(executor, "executor");
}

// NOLINTEND(readability-identifier-naming)
