#pragma once

#include <memory>

#include "core/pipeline/evaluator.h"
#include "ops/contract/backend.h"

// Which back end a choice of Device leads to, and what happens when that cannot do the work.
namespace voxscope {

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

struct Placement {
  /// Null for the CPU.
  std::shared_ptr<const Backend> backend;
  /// Whether the CPU may do what the back end cannot.
  bool falls_back = true;
};

/// Starts the device if need be. Refuses `ascend` or `emulator` if it is not there.
Placement placement_for(Device device);

/// Runs `work` on the placement's back end, if it has one. Returns why that failed, or nothing. A placement
/// that does not fall back throws that reason instead.
std::string attempt(const Placement& placement, const std::function<void(const Backend& backend)>& work);

/// A step that was set up for the CPU, moved to the back end or else given the reason. The operators take no
/// window, so its images are read whole, with that back end in the Context, and are then held in memory.
Outcome placed(const Outcome& on_cpu, const Placement& placement, const Context& context);

/// `placed` for the device of a step: what an Evaluator takes to reach every device.
Outcome on_device(const StepToPlace& step, const Context& context);

}  // namespace voxscope
