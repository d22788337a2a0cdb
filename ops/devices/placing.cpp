// A filter's Sources state their calls, whatever runs them. Placing a step is reading them with a device's
// back end in the Context.

#include <chrono>

#include "core/data/error.h"
#include "ops/ascend/lowering.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/devices.h"

namespace voxscope {
namespace {

// Takes every call of one step, and throws the reason if the device cannot do one.
class StepBackend : public Backend {
 public:
  /// With no device it is a rehearsal, which makes only the checks that need none, and computes on the CPU.
  explicit StepBackend(const Backend* device) : device_(device) {}

  const char* name() const override { return (device_ != nullptr ? *device_ : cpu_backend()).name(); }
  std::expected<void, std::string> supports(const Call& /*call*/) const override { return {}; }
  bool takes_whole_volumes() const override { return device_ != nullptr; }

  void run(const Call& call, const Context& context) const override {
    called_ = true;
    if (device_ != nullptr) return ascend::run_lowered(*device_, call, context.on(nullptr));
    ascend::require_lowering(call);
    cpu_backend().run(call, context.on(nullptr));
  }

  void require_a_call() const {
    if (!called_) fail(ErrorCode::bad_argument, "this filter computes only on the CPU");
  }

 private:
  const Backend* device_;
  mutable std::atomic<bool> called_ = false;
};

// One voxel shows most of the steps that must stay on the CPU, before their whole input is read.
void rehearse(const Outcome& outcome, const Context& context) {
  Region middle = outcome.image->info().region();
  for (Span& span : middle) span = {span.size() / 2, span.size() / 2 + 1};
  const StepBackend rehearsal(nullptr);
  outcome.image->read(middle, context.on(&rehearsal));
  // A voxel of fill takes no call.
  if (!outcome.has_fill) rehearsal.require_a_call();
}

// Reading the result tells a Counters where it was computed, and with the first voxel what was clipped.
SourcePtr computed_whole(const Source& source, const Context& context) {
  const ImageInfo& info = source.info();
  context.require_memory(info.byte_size(), "computing the whole image at once");
  Counters counters;
  const Tensor whole = source.read(info.region(), context.counting_in(&counters));
  return computed_source(info, [whole, device = context.backend->name(), clipped = counters.clipped.load()](
                                   const Region& region, const Tensor& voxels, const Context& reader) {
    copy(whole.crop(region), voxels);
    if (reader.counters != nullptr) reader.counters->device = device;
    if (std::ranges::all_of(region, [](const Span& span) { return span.begin == 0; }))
      reader.count_clipped(clipped);
  });
}

}  // namespace

Outcome placed(const Outcome& on_cpu, const Placement& placement, const Context& context) {
  Outcome outcome = on_cpu;
  outcome.device_reason = attempt(placement, [&](const Backend& device) {
    const Context quiet = context.silent().counting_in(nullptr);
    rehearse(on_cpu, quiet);
    const auto start = std::chrono::steady_clock::now();
    const StepBackend backend(&device);
    Outcome moved = on_cpu;
    moved.image = computed_whole(*on_cpu.image, quiet.on(&backend));
    backend.require_a_call();
    for (auto& [name, extra] : moved.extras) extra = computed_whole(*extra, quiet.on(&backend));
    moved.device_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    moved.device = device.name();
    outcome = std::move(moved);
  });
  return outcome;
}

Outcome on_device(const StepToPlace& step, const Context& context) {
  return placed(step.on_cpu, placement_for(step.device), context);
}

}  // namespace voxscope
