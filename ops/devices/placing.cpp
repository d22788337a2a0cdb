// A filter's Sources state their calls, whatever runs them. Placing a step is reading them with a device's
// back end in the Context.

#include <chrono>

#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/lowering.h"
#include "ops/devices/device_image.h"
#include "ops/devices/step_run.h"

namespace voxscope {
namespace {

[[noreturn]] void decline_filter() {
  ascend::decline("this filter computes only on the CPU");
}

// Makes only the checks that need no device, and computes on the CPU.
class Rehearsal : public Backend {
 public:
  const char* name() const override { return cpu_backend().name(); }
  std::expected<void, std::string> supports(const Call& /*call*/) const override { return {}; }

  void run(const Call& call, const Context& context) const override {
    if (!ascend::only_moves(call)) called = true;
    ascend::require_lowering(call);
    cpu_backend().run(call, context.on(nullptr));
  }

  mutable std::atomic<bool> called = false;
};

// What a survey cannot see, one voxel shows, before the whole input is read.
void rehearse(const Outcome& outcome, const Context& context) {
  Region middle = outcome.image->info().region();
  for (Span& span : middle) span = {span.size() / 2, span.size() / 2 + 1};
  const Rehearsal rehearsal;
  outcome.image->read(middle, context.on(&rehearsal));
  // A voxel of fill takes no call.
  if (!outcome.has_fill && !rehearsal.called) decline_filter();
}

// The step on a stand-in, by which a device knows its input.
struct Plan {
  Plan(const StepToPlace& step, const Context& context) : input(step.input) {
    if (!input) decline_filter();
    // A filter that reads its input while it is set up has done its work by then, and must not do it twice.
    const auto is_set_up = std::make_shared<bool>(false);
    stand_in = computed_source(input->info(),
                               [is_set_up, source = counted_in(input, nullptr)](
                                   const Region& region, const Tensor& voxels, const Context& reader) {
                                 if (!*is_set_up) decline_filter();
                                 source->fill(region, voxels, reader);
                               });
    outcome = step.set_up_on(stand_in);
    *is_set_up = true;
    surveyed = survey(with(outcome.image), context);
    if (!surveyed.is_all_calls) {
      rehearse(step.on_cpu, context);
    } else if (!surveyed.computes && !outcome.has_fill) {
      decline_filter();
    }
  }

  StepImage with(const SourcePtr& image) const { return {image, stand_in, input}; }

  SourcePtr input;
  SourcePtr stand_in;
  Outcome outcome;
  CallTotals surveyed;
};

[[noreturn]] void decline_host_work() {
  ascend::decline("part of this step is work for the host, between copies to the NPU and back");
}

// The result is counted as a download even if the next step will take it, since that is not known yet.
ascend::Estimate estimate_of(const Plan& plan, const DeviceChoice& placement) {
  if (!plan.surveyed.is_all_calls) decline_host_work();
  const DeviceImage* earlier = as_device_image(plan.input);
  const bool is_there = earlier != nullptr && earlier->voxels_on(placement.npu.get());
  ascend::Estimate estimate = plan.surveyed.estimate;
  estimate.add_copies(
      is_there ? 0 : std::min(plan.surveyed.read_bytes, static_cast<Index>(plan.input->info().byte_size())),
      static_cast<Index>(plan.outcome.image->info().byte_size()));
  return estimate;
}

Tensor on_host(const Tensor& voxels, const ascend::Npu& npu, Traffic& traffic) {
  if (!npu.holds(voxels)) return voxels;
  Tensor fetched(voxels.dtype(), voxels.shape());
  npu.download(voxels, fetched, {.downloaded = &traffic.downloaded_bytes});
  return fetched;
}

// An extra output is seldom wanted, so it is computed when it is read.
SourcePtr placed_extra(const StepImage& extra, const SourcePtr& on_cpu, const DeviceChoice& placement,
                       const std::shared_ptr<Traffic>& traffic) {
  const auto fetch = [=](const Context& context) {
    const StepVoxels made = compute_on_device(extra, survey(extra, context), placement, *traffic, context);
    context.count_clipped(made.clipped);
    return on_host(made.voxels, *placement.npu, *traffic);
  };
  return std::make_shared<DeviceImage>(
      DeviceImage::Parts{on_cpu, placement.falls_back, placement.npu, {}, fetch});
}

Outcome moved(const Outcome& on_cpu, const Plan& plan, const DeviceChoice& placement,
              const Context& context) {
  context.require_memory(on_cpu.image->info().byte_size(), "holding a device's result");
  for (const auto& [name, extra] : on_cpu.extras)
    context.require_memory(extra->info().byte_size(), "holding the " + name);
  const auto start = std::chrono::steady_clock::now();
  const auto traffic = std::make_shared<Traffic>();
  const StepVoxels made =
      compute_on_device(plan.with(plan.outcome.image), plan.surveyed, placement, *traffic, context);
  if (!made.computed) decline_filter();
  const auto& npu = placement.npu;
  const auto fetch = [voxels = made.voxels, npu, traffic](const Context&) {
    return on_host(voxels, *npu, *traffic);
  };
  // Values that chips treat differently are noticed only on their way from the host.
  const bool may_stay = npu->holds(made.voxels) && !made.has_special_fill;
  Outcome outcome = on_cpu;
  outcome.image = std::make_shared<DeviceImage>(DeviceImage::Parts{
      on_cpu.image, placement.falls_back, npu, may_stay ? made.voxels : Tensor(), fetch, made.clipped});
  for (auto& [name, extra] : outcome.extras)
    extra = placed_extra(plan.with(plan.outcome.extras.at(name)), extra, placement, traffic);
  outcome.device_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  outcome.device = npu->name();
  outcome.traffic = traffic;
  return outcome;
}

}  // namespace

Outcome placed(const StepToPlace& step, const DeviceChoice& placement, const Context& context) {
  const Context quiet = context.silent().counting_in(nullptr);
  std::optional<Plan> plan;
  const auto estimate = [&] {
    // Setting a warp up again would read its whole field.
    if (step.on_cpu.motion && step.on_cpu.motion->deforms) decline_host_work();
    return estimate_of(plan.emplace(step, quiet), placement);
  };
  Outcome outcome = step.on_cpu;
  const std::string reason = attempt(placement, estimate, quiet, [&](const DeviceChoice& started) {
    outcome = moved(step.on_cpu, plan ? *plan : plan.emplace(step, quiet), started, quiet);
  });
  outcome.device_reason = reason;
  return outcome;
}

Outcome on_device(const StepToPlace& step, const Context& context) {
  return placed(step, choose_device(step.device), context);
}

}  // namespace voxscope
