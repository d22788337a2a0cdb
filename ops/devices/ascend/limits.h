#pragma once

#include "ops/contract/backend.h"
#include "ops/devices/ascend/chips.h"

// Which calls an NPU computes as the contract does.
namespace voxscope::ascend {

struct Operation {
  /// As CANN names it, less the "aclnn". Empty if CANN has no such operator.
  std::string name;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;

  /// The one that picks the kernel.
  DType dtype() const { return (inputs.empty() ? outputs : inputs).front().dtype(); }
};

Operation operation_of(const Call& call);

/// Why a valid call should not go to this chip, or nothing if it may. Of all tensors it reads only KlDiv's
/// target.
std::string objection(const Call& call, Chip chip);

/// The same for the values of an input on the host.
std::string value_objection(const Tensor& input);

/// For D, H and W: zeros where the scales change nothing, since some chips ignore them.
std::array<double, 3> scales_for(const Upsample& call);
std::array<double, 3> scales_for(const UpsampleBackward& call);

}  // namespace voxscope::ascend
