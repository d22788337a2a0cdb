#pragma once

#include "app/library/comparing/kernel_check.h"
#include "core/pipeline/pipeline.h"
#include "ops/operators/operator_spec.h"
#include "ops/resample/recipes.h"

namespace voxscope {

struct OperatorResult {
  /// In the order of the spec's.
  std::vector<Tensor> outputs;
  /// "cpu", "emulator", or the NPU's name.
  std::string device;
  /// Why that is the CPU although another device was asked for, or else empty.
  std::string device_reason;
};

/// Allocates the outputs within the memory limit, and fills them on `device`, or on the CPU where that may
/// stand in. A refusal names the operator and CANN's status.
OperatorResult run_operator(const OperatorSpec& spec, const std::vector<Tensor>& inputs,
                            const Settings& values, Device device = Device::automatic,
                            const Context& context = {});

/// Words the refusals of `work` as `run_operator` does, for a front end's own checks.
void with_status(const OperatorSpec& spec, const std::function<void()>& work);

/// `shut_down`, for the very end of a host's process. A CANN that the host initialised is left alone, since
/// it may be finalised by then.
void shut_down_as_guest();

/// `tensor` as another real dtype. Integers are rounded and clipped, and floats overflow to infinity.
Tensor converted(const Tensor& tensor, DType dtype, const Context& context);

}  // namespace voxscope
