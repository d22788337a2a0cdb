#include "ops/devices/devices.h"

#include <mutex>

#include "core/data/error.h"
#include "ops/ascend/ascend_backend.h"
#include "ops/ascend/self_test.h"
#include "ops/cpu/cpu_backend.h"

namespace voxscope {
namespace {

// A device is started once, and so the reason why it did not start is kept too.
struct Slot {
  std::shared_ptr<const Backend> backend;
  std::shared_ptr<const Backend> checked;
  std::string problem;
};

struct Devices {
  std::mutex mutex;
  Slot npu;
  Slot emulator;
};

// Never destroyed: at exit, it is safer to leave CANN running than to shut it down.
Devices& devices() {
  static auto* const all = new Devices;
  return *all;
}

std::string missing_emulator() {
  std::error_code unreadable;
  const std::filesystem::path folder = ascend::emulator_folder();
  if (std::filesystem::exists(folder / "libascendcl.so", unreadable)) return "";
  return text("the emulator is not in {}; name its folder in VOXSCOPE_EMULATOR",
              folder.parent_path().string());
}

ascend::Library library_for(bool emulated) {
  if (emulated) {
    if (const std::string problem = missing_emulator(); !problem.empty())
      fail(ErrorCode::system, "{}", problem);
    ascend::Library library = ascend::load_library({ascend::emulator_folder()});
    if (!ascend::is_emulator(library))
      fail(ErrorCode::system, "{} is not the emulator", ascend::emulator_folder().string());
    return library;
  }
  ascend::Library library;
  try {
    library = ascend::load_library(ascend::cann_folders());
  } catch (const Error& error) {
    fail(error.code(), "{}; install CANN, and source its set_env.sh before starting", error.what());
  }
  if (ascend::is_emulator(library))
    fail(ErrorCode::system, "the CANN that is found is the emulator, which is not an NPU; use {} for it",
         option("device", "emulator"));
  return library;
}

Slot started(bool emulated) {
  const std::scoped_lock lock(devices().mutex);
  Slot& slot = emulated ? devices().emulator : devices().npu;
  if (slot.backend || !slot.problem.empty()) return slot;
  try {
    slot.backend = ascend::open_backend(library_for(emulated));
    slot.checked = ascend::checked_at_first_use(slot.backend);
  } catch (const Error& error) {
    slot.problem = error.what();
  }
  return slot;
}

}  // namespace

std::vector<DeviceStatus> device_statuses() {
  const Slot npu = started(false);
  const std::string no_emulator = missing_emulator();
  return {
      {Device::cpu, true, instruction_set()},
      {Device::ascend, npu.backend != nullptr,
       npu.backend ? text("{}; this back end is tested on the emulator, not on hardware", npu.backend->name())
                   : npu.problem},
      {Device::emulator, no_emulator.empty(),
       no_emulator.empty() ? "CANN's interface, computed by the CPU" : no_emulator}};
}

void shut_down_devices() {
  const std::scoped_lock lock(devices().mutex);
  devices().emulator = {};
  devices().npu = {.problem = "CANN has been shut down"};
}

Placement placement_for(Device device) {
  if (device == Device::cpu) return {};
  const Slot slot = started(device == Device::emulator);
  if (device == Device::automatic) return {slot.checked};
  if (!slot.backend)
    fail(ErrorCode::system, "the device {} is not available: {}", name(device), slot.problem);
  return {slot.backend, device == Device::emulator};
}

std::string attempt(const Placement& placement, const std::function<void(const Backend&)>& work) {
  if (!placement.backend) return "";
  try {
    work(*placement.backend);
    return "";
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    if (placement.falls_back) return error.what();
    fail(ErrorCode::system, "{}; with {}, the CPU does what the NPU cannot", error.what(),
         option("device", "auto"));
  } catch (const std::bad_alloc&) {
    // The CPU works in slabs, and may have room where a whole volume has none.
    if (!placement.falls_back) throw;
    return "there is not enough memory to hold the whole image";
  }
}

}  // namespace voxscope
