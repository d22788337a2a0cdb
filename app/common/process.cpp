#include "app/common/process.h"

#include "core/data/error.h"
#include "ops/analysis/resample_meter.h"

namespace voxscope {
namespace {

Pipeline suited_to(const std::filesystem::path& output, Pipeline pipeline) {
  if (can_store(output, DType::float32)) return pipeline;
  for (Step& step : pipeline) {
    const Parameter* dtype = step.filter->parameter("dtype");
    if (dtype == nullptr || step.filter->role != FilterRole::transform) continue;
    if (!step.settings.has("dtype") || step.settings.value("dtype") == dtype->default_value) {
      step.settings.values["dtype"] = "same";
    }
  }
  return pipeline;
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
SourcePtr watched(const SourcePtr& result, ResampleMeter& meter) {
  return computed_source(result->info(),
                         [result, &meter](const Region& slab, const Tensor& voxels, const Context& context) {
                           result->fill(slab, voxels, context);
                           meter.add(slab, voxels.contiguous(), context);
                         });
}

void keep_report(const Step& step, const ResampleReport& report, Processed& processed) {
  if (is_reported(step)) processed.reports.push_back(report);
  const std::string lost = lost_labels_warning(report);
  if (!lost.empty()) processed.warnings.push_back(lost);
}

}  // namespace

Processed process(const Job& job, const Context& context) {
  const Pipeline steps = suited_to(job.output, job.steps);
  Processed processed{.outcomes = Evaluator().run(steps, job.input, context.silent()), .result = job.input};
  check_extras(job, processed);
  const SourcePtr last = steps.empty() ? job.input : processed.outcomes.back().image;
  // The step that makes the result is measured while that is written, so nothing is computed twice.
  std::optional<ResampleMeter> meter;
  const Step* metered = nullptr;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Outcome& outcome = processed.outcomes[i];
    const SourcePtr input = std::exchange(processed.result, outcome.image);
    processed.warnings.append_range(outcome.warnings);
    const bool measured = (is_reported(steps[i]) && job.reports_wanted) || may_lose_labels(steps[i], outcome);
    if (measured && outcome.image == last) {
      meter.emplace(steps[i], *input, outcome, context);
      metered = &steps[i];
    } else if (measured) {
      const ResampleReport report = measure_resample(steps[i], *input, outcome, context.silent());
      warn_of_clipping(report.clipped, *outcome.image, processed);
      keep_report(steps[i], report, processed);
    } else if (outcome.image != input && outcome.image != last) {
      warn_of_clipping(count_clipped(*outcome.image, context), *outcome.image, processed);
    }
  }

  Tally tally;
  const std::vector<std::string> dropped =
      write_image(*(meter ? watched(last, *meter) : last), job.output, job.overwrite,
                  {context.stop, context.progress, &tally});
  if (meter) keep_report(*metered, meter->report(tally.clipped), processed);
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
