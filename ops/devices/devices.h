#pragma once

#include <memory>

#include "core/pipeline/evaluator.h"
#include "ops/contract/backend.h"

// Which back end a choice of Device leads to, and what happens when that cannot do the work.
namespace voxscope {

namespace ascend {
class Estimate;
class FirstUseChecks;
class Npu;
}  // namespace ascend

struct DeviceStatus {
  Device device = Device::cpu;
  bool available = false;
  /// What was found, or why nothing was.
  std::string reason;
};

/// Of `cpu`, `ascend` and `emulator`. It starts an NPU if CANN is installed, and never loads the emulator.
std::vector<DeviceStatus> device_statuses();

/// Call it before `main` returns, once no work is running: CANN may crash if it is shut down later.
void shut_down_devices();

/// Finalises each CANN that Voxscope initialised, even if results are still on its device.
void finalise_own_cann();

struct DeviceChoice {
  /// Null for the CPU, and for an NPU that is yet to be started.
  std::shared_ptr<const ascend::Npu> npu;
  /// Whether the CPU may do what the NPU cannot.
  bool falls_back = true;
  /// Whether the NPU gets only the work that it is expected to do faster.
  bool weighs = false;
  /// What that work must pass. Null if the NPU is trusted.
  std::shared_ptr<const ascend::FirstUseChecks> checks;
  /// If `npu` is null, this gives the placement once the NPU has been started. Null if there is none to
  /// start.
  std::function<DeviceChoice()> start;
};

/// Starts `ascend` or `emulator`, and refuses it if it is not there. `automatic` only looks for CANN. A
/// forked process gets the CPU, or for `ascend` a refusal.
DeviceChoice choose_device(Device device);

/// Runs `work` if the placement has an NPU, with one that is started. Returns why the CPU must do the work
/// instead, or nothing; a placement that does not fall back throws that reason. `estimate` is called only if
/// it `weighs`.
std::string attempt(const DeviceChoice& placement, const std::function<ascend::Estimate()>& estimate,
                    const Context& context, const std::function<void(const DeviceChoice& started)>& work);

struct PlacedCall {
  std::string device;
  /// Why that is the CPU although there is another device, or else empty.
  std::string reason;
};

/// Runs a valid call on the NPU, or else on the CPU.
PlacedCall execute_placed(const Call& call, const DeviceChoice& placement, const Context& context);

/// A step that was set up for the CPU, moved to the NPU or else given the reason. Its image is computed now,
/// and is a DeviceImage.
Outcome placed(const StepToPlace& step, const DeviceChoice& placement, const Context& context);

/// `placed` for the device of a step: what an Evaluator takes to reach every device.
Outcome on_device(const StepToPlace& step, const Context& context);

}  // namespace voxscope
