#include "app/library/running/runner.h"

#include "app/library/running/saving.h"
#include "core/io/files/raw_voxels.h"
#include "ops/devices/device_image.h"
#include "ops/devices/devices.h"
#include "ops/measure/finite_range.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// A writer reads each voxel once, and one slab after another.
SourcePtr watched(const SourcePtr& result, ReportMeter& meter) {
  return computed_source(result->info(),
                         [result, &meter](const Region& slab, const Tensor& voxels, const Context& context) {
                           result->fill(slab, voxels, context);
                           meter.add(slab, voxels, context);
                         });
}

// Whether to keep a step's result, so that nothing later computes any of it again.
bool is_read_again(const Step& step, const ImageInfo& result, const Step& next) {
  if (input_use_of(*next.filter, complete(*next.filter, next.settings)) != InputUse::once ||
      !next.filter->extra_outputs.empty())
    return true;
  // The report reads the first volume wherever the quantity changes.
  return result.frames * result.channels == 1 &&
         !(next.filter->keeps_quantity && step.filter->keeps_quantity);
}

// The kernels count NaN with what they clip.
std::string describe_clipped(Index count, DType dtype, const Source* input, const Context& context) {
  const std::string voxels = text("{} {}", count, count == 1 ? "voxel" : "voxels");
  const bool may_be_nan = input != nullptr && is_floating(input->info().dtype) && !is_floating(dtype);
  const Index missing = may_be_nan ? finite_range_of(*input, context.silent()).nan_count : 0;
  if (missing == 0) return text("{} clipped to fit {}", voxels, name(dtype));
  if (missing == count) return text("{} without data became 0, since {} has no NaN", voxels, name(dtype));
  return text("{} did not fit {}: NaN became 0, and any other became the nearest value", voxels, name(dtype));
}

}  // namespace

Runner::Runner(const SourcePtr& input, Destination destination, const Context& context)
    : input_(input),
      destination_(std::move(destination)),
      context_(context),
      meter_(input, !destination_.report_wanted),
      result_{.image = input} {}

Outcome Runner::add(const Step& step, std::optional<std::size_t> index) {
  if (step.enabled) settle_latest(&step);
  dtype_is_asked_ |= asks_for_dtype(step);
  Outcome outcome =
      Evaluator(0, on_device).apply(suited_to(destination_, step), result_.image, context_.silent());
  result_.steps.push_back({step.filter->id, index, outcome.method, outcome.device, outcome.device_reason,
                           std::exchange(outcome.table, {}), outcome.traffic});
  result_.notices.append_range(outcome.notices);
  // Any other would keep this step's input in memory.
  if (!destination_.extras.empty()) extras_ = outcome.extras;
  if (outcome.image == result_.image) return outcome;
  Count& count = counts_.emplace_back(result_.steps.size() - 1, outcome.image->info().dtype);
  if (const DeviceImage* placed = as_device_image(outcome.image)) {
    count.record = placed->record();
  } else {
    outcome.image = counted_in(outcome.image, count.counters);
  }
  result_.image = outcome.image;
  latest_ = {step, outcome};
  return outcome;
}

void Runner::settle_latest(const Step* next) {
  if (!latest_) return;
  auto [step, outcome] = *std::exchange(latest_, {});
  // The next step must find a device's image as it is, to use it where it lies.
  if (next != nullptr && as_device_image(outcome.image) == nullptr &&
      is_read_again(step, outcome.image->info(), *next))
    result_.image = outcome.image = computed_once(outcome.image, context_);
  meter_.follow(step, outcome, context_);
}

JobResult Runner::finish() && {
  settle_latest(nullptr);
  // The result is measured while it is written, so that it is not computed twice.
  meter_.finish(context_);
  const SourcePtr image = meter_.awaits_result() ? watched(result_.image, meter_) : result_.image;
  if (destination_.take) {
    destination_.take(*image, context_);
  } else {
    destination_.path.empty() ? keep(image) : write(image);
  }
  if (destination_.path.empty()) confirm_input(context_);
  add_report();
  return std::move(result_);
}

// A mapped file says that it has changed only when it is next read.
void Runner::confirm_input(const Context& context) const {
  if (input_ && input_->is_in_memory()) input_->read(input_->info().region(), context);
}

// So that no output is made of two versions of the input.
SourcePtr Runner::confirmed(const SourcePtr& image) const {
  return computed_source(image->info(),
                         [this, image](const Region& region, const Tensor& voxels, const Context& context) {
                           image->fill(region, voxels, context);
                           confirm_input(context);
                         });
}

void Runner::keep(const SourcePtr& image) {
  if (image == input_) return;
  // It is fetched now, while a fault can still be reported.
  if (as_device_image(image) != nullptr) image->read(image->info().region(), context_);
  const SourcePtr kept = computed_once(image, context_);
  if (kept != image) {
    result_.image = kept;
  } else if (meter_.awaits_result()) {
    for_each_slab(*image, image->info().region(), context_, [](const Region&, const Tensor&) {});
  }
}

void Runner::write(SourcePtr image) {
  if (destination_.dicom) {
    // The series' writer may read its image twice, and the report must see each voxel once.
    keep(image);
    image = result_.image;
  } else if (!dtype_is_asked_) {
    const DType dtype = dtype_to_write(*result_.image, destination_.path, context_);
    result_.image = cast_source(result_.image, dtype);
    image = cast_source(image, dtype);
  }
  for (auto& [name, extra] : extras_) extra = confirmed(extra);
  result_.notices.append_range(save(confirmed(image), extras_, destination_, context_));
}

void Runner::add_report() {
  Report report = meter_.report();
  result_.notices.append_range(lost_labels_notice(report));
  for (const auto& [step, dtype, counters, record] : counts_) {
    if (record && !record->late_reason.empty()) {
      result_.steps[step].device = "cpu";
      result_.steps[step].device_reason = record->late_reason;
    }
    const Index clipped = record ? record->clipped : counters->clipped.load();
    report.clipped += clipped;
    if (clipped > 0)
      result_.notices.emplace_back(NoticeCode::clipped,
                                   describe_clipped(clipped, dtype, input_.get(), context_));
  }
  if (destination_.report_wanted) result_.report = report;
}

}  // namespace voxscope
