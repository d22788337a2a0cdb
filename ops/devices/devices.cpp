#include "ops/devices/devices.h"

#include <mutex>

#include "core/base/platform/fork.h"
#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/estimate.h"
#include "ops/devices/ascend/lowering.h"
#include "ops/devices/ascend/self_test.h"

namespace voxscope {
namespace {

// A device is started once, and so the reason why it did not start is kept too.
struct Slot {
  std::optional<ascend::Library> library;
  std::shared_ptr<const ascend::Npu> npu;
  std::shared_ptr<const ascend::FirstUseChecks> checks;
  std::string problem;
};

struct Devices {
  std::mutex mutex;
  Slot npu;
  Slot emulator;
  /// What the NPU would have saved so far, had it been started.
  double forgone_seconds = 0;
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

enum class Stage { loaded, started };

Slot slot_at(Stage stage, bool emulated) {
  // Even if the parent did not start CANN through us, torch_npu may have.
  if (platform::is_forked()) return {.problem = ascend::forked_reason};
  const std::scoped_lock lock(devices().mutex);
  Slot& slot = emulated ? devices().emulator : devices().npu;
  if (slot.npu || !slot.problem.empty()) return slot;
  try {
    if (!slot.library) slot.library = library_for(emulated);
    if (stage == Stage::started) slot.npu = std::make_shared<ascend::Npu>(*slot.library);
    slot.checks = std::make_shared<ascend::FirstUseChecks>();
  } catch (const Error& error) {
    slot.problem = error.what();
  }
  return slot;
}

DeviceChoice automatic_placement(Stage stage) {
  const Slot slot = slot_at(stage, false);
  if (!slot.problem.empty()) return {};
  if (slot.npu) return {.npu = slot.npu, .weighs = true, .checks = slot.checks};
  return {.weighs = true, .start = [] { return automatic_placement(Stage::started); }};
}

// Starting CANN is assumed to take seconds. That is paid once as much has been lost without it, so that a
// short command never pays it, and a long session does early.
void require_gain(const ascend::Estimate& estimate, const DeviceChoice& placement, const Context& context) {
  constexpr double start_seconds = 2;
  if (const std::string reason = estimate.objection(context.threads()); !reason.empty())
    ascend::decline(reason);
  if (placement.npu) return;
  const double gain = estimate.cpu_seconds(context.threads()) - estimate.npu_seconds();
  const std::scoped_lock lock(devices().mutex);
  devices().forgone_seconds += gain;
  if (devices().forgone_seconds < start_seconds)
    ascend::decline(text("the NPU should save {:.2g} s, and take {} s to start", gain, start_seconds));
}

}  // namespace

std::vector<DeviceStatus> device_statuses() {
  const Slot slot = slot_at(Stage::started, false);
  const std::string no_emulator = missing_emulator();
  return {{Device::cpu, true, instruction_set()},
          {Device::ascend, slot.npu != nullptr,
           slot.npu ? text("{}; this back end is tested on the emulator, not on hardware", slot.npu->name())
                    : slot.problem},
          {Device::emulator, no_emulator.empty(),
           no_emulator.empty() ? "CANN's interface, computed by the CPU" : no_emulator}};
}

void finalise_own_cann() {
  if (platform::is_forked()) return;
  const std::scoped_lock lock(devices().mutex);
  for (const Slot* slot : {&devices().npu, &devices().emulator}) {
    if (slot->npu) slot->npu->finalise_if_owner();
  }
}

void shut_down_devices() {
  if (platform::is_forked()) return;
  const std::scoped_lock lock(devices().mutex);
  devices().emulator = {};
  devices().forgone_seconds = 0;
  devices().npu = {.problem = "CANN has been shut down"};
}

DeviceChoice choose_device(Device device) {
  if (device == Device::cpu || (device == Device::emulator && platform::is_forked())) return {};
  if (device == Device::automatic) return automatic_placement(Stage::loaded);
  const Slot slot = slot_at(Stage::started, device == Device::emulator);
  if (!slot.npu) fail(ErrorCode::system, "the device {} is not available: {}", name(device), slot.problem);
  return {slot.npu, device == Device::emulator};
}

std::string attempt(const DeviceChoice& placement, const std::function<ascend::Estimate()>& estimate,
                    const Context& context, const std::function<void(const DeviceChoice&)>& work) {
  if (!placement.npu && !placement.start) return "";
  try {
    if (placement.weighs) require_gain(estimate(), placement, context);
    const DeviceChoice started = placement.npu ? placement : placement.start();
    if (started.npu) work(started);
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

PlacedCall execute_placed(const Call& call, const DeviceChoice& placement, const Context& context) {
  std::string device;
  const std::string reason = attempt(
      placement, [&] { return ascend::estimate_of(call); }, context,
      [&](const DeviceChoice& started) {
        ascend::run_lowered(call, {.npu = *started.npu, .context = context, .checks = started.checks.get()});
        device = started.npu->name();
      });
  if (!device.empty()) return {device};
  execute(cpu_backend(), call, context);
  return {cpu_backend().name(), reason};
}

}  // namespace voxscope
