#include "app/common/process.h"

#include "core/data/error.h"
#include "ops/analysis/report_meter.h"
#include "ops/analysis/summary.h"
#include "ops/filters/sources.h"

namespace voxscope {
namespace {

// Whether a step has a type that is left to choose itself, or one that was asked for.
bool has_dtype(const Step& step, bool asked) {
  const Parameter* dtype = step.filter->parameter("dtype");
  if (dtype == nullptr || step.filter->role != FilterRole::transform || !step.enabled) return false;
  return asked == (step.settings.has("dtype") && step.settings.value("dtype") != dtype->default_value);
}

Pipeline suited_to(const std::filesystem::path& output, Pipeline pipeline) {
  if (can_store(output, DType::float32)) return pipeline;
  for (Step& step : pipeline) {
    if (has_dtype(step, false)) step.settings.values["dtype"] = "same";
  }
  return pipeline;
}

// NumPy and PyTorch make labels int64, and FSL and SPM read no more than 32 bits.
DType dtype_to_write(const Job& job, const Source& result, const Context& context) {
  const ImageInfo& info = result.info();
  if (info.kind != Kind::labels || !is_integer(info.dtype) || size_of(info.dtype) < 8 ||
      !prefers_int32(job.output) ||
      std::ranges::any_of(job.steps, [](const Step& step) { return has_dtype(step, true); }))
    return info.dtype;
  const Summary values = summarize(result, {.stop = context.stop});
  return values.min >= INT32_MIN && values.max <= INT32_MAX ? DType::int32 : info.dtype;
}

void warn_of_clipping(Index clipped, const Source& image, Processed& processed) {
  if (clipped == 0) return;
  processed.warnings.push_back(
      text("{} {} clipped to fit {}", clipped, clipped == 1 ? "voxel" : "voxels", name(image.info().dtype)));
}

// Later steps read this one's voxels unevenly, so its clipping is counted in a pass of its own.
Index count_clipped(const Source& image, const Context& context) {
  if (holds_exactly(image.info().dtype, DType::float32)) return 0;
  Tally tally;
  for_each_slab(image, image.info().region(), {.stop = context.stop, .tally = &tally},
                [](const Region&, const Tensor&) {});
  return tally.clipped;
}

void check_extras(const Job& job, const Processed& processed) {
  for (const auto& [extra, path] : job.extras) {
    const DType dtype = processed.outcomes.back().extras.at(extra)->info().dtype;
    if (!can_store(path, dtype))
      fail(ErrorCode::bad_argument, "{} cannot hold the {}, which are {}; use .nii.gz", path.string(), extra,
           name(dtype));
  }
}

// A writer reads each voxel once, and one slab after another.
SourcePtr watched(const SourcePtr& result, ReportMeter& meter) {
  return computed_source(result->info(),
                         [result, &meter](const Region& slab, const Tensor& voxels, const Context& context) {
                           result->fill(slab, voxels, context);
                           meter.add(slab, voxels.contiguous(), context);
                         });
}

}  // namespace

Processed process(const Job& job, const Context& context) {
  const Pipeline steps = suited_to(job.output, job.steps);
  Processed processed{.outcomes = Evaluator().run(steps, job.input, context.silent()), .result = job.input};
  check_extras(job, processed);
  const SourcePtr last = steps.empty() ? job.input : processed.outcomes.back().image;
  Index clipped = 0;
  for (const Outcome& outcome : processed.outcomes) {
    const SourcePtr input = std::exchange(processed.result, outcome.image);
    processed.warnings.append_range(outcome.warnings);
    if (outcome.image == input || outcome.image == last) continue;
    const Index count = count_clipped(*outcome.image, context);
    warn_of_clipping(count, *outcome.image, processed);
    clipped += count;
  }

  // The result is measured while it is written, so that it is not computed twice.
  ReportMeter meter(steps, processed.outcomes, job.input, !job.report_wanted, context);
  const DType dtype = dtype_to_write(job, *last, context);
  processed.result = cast_source(last, dtype);
  Tally tally;
  const std::vector<std::string> dropped =
      write_image(*cast_source(meter.awaits_result() ? watched(last, meter) : last, dtype), job.output,
                  job.overwrite, {context.stop, context.progress, &tally});
  Report report = meter.report();
  report.clipped = clipped + tally.clipped;
  if (std::string lost = lost_labels_warning(report); !lost.empty())
    processed.warnings.push_back(std::move(lost));
  if (job.report_wanted) processed.report = report;
  processed.warnings.append_range(dropped);
  for (const auto& [extra, path] : job.extras) {
    for (const std::string& warning :
         write_image(*processed.outcomes.back().extras.at(extra), path, job.overwrite, context))
      processed.warnings.push_back(text("the {} in {}: {}", extra, path.string(), warning));
  }
  warn_of_clipping(tally.clipped, *last, processed);
  return processed;
}

}  // namespace voxscope
