#include "app/library/operators.h"

#include "ops/contract/checks.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/devices.h"

namespace voxscope {

OperatorResult run_operator(const OperatorSpec& spec, const std::vector<Tensor>& inputs,
                            const Settings& values, Device device, const Context& context) {
  const DeviceChoice placement = choose_device(device);
  OperatorResult result;
  with_status(spec, [&] {
    // A bad call is refused as that, and not as something that the device cannot do.
    const PreparedCall prepared = prepare(spec, inputs, values, context);
    const PlacedCall ran = execute_placed(prepared.call, placement, context);
    result.device = ran.device;
    result.device_reason = ran.reason;
    result.outputs = prepared.outputs;
  });
  return result;
}

void with_status(const OperatorSpec& spec, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    const std::optional<int> status = status_of(error);
    if (!status) throw;
    fail(error.code(), "{}: status {}: {}", spec.name, *status, error.what());
  }
}

void shut_down_as_guest() {
  finalise_own_cann();
}

Tensor converted(const Tensor& tensor, DType dtype, const Context& context) {
  if (tensor.dtype() == dtype) return tensor;
  if (dtype == DType::boolean) {
    fail(ErrorCode::bad_argument, "{} is not converted to bool; save the array as bool",
         name(tensor.dtype()));
  }
  context.require_memory(static_cast<double>(tensor.count() * size_of(dtype)), "the array as " + name(dtype));
  Tensor result(dtype, tensor.shape());
  execute(cpu_backend(), Cast{tensor, result, Overflow::to_infinity}, context);
  return result;
}

}  // namespace voxscope
