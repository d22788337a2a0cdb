#include "app/common/process.h"

#include "core/data/error.h"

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

}  // namespace

Processed process(const Job& job, const Context& context) {
  const Pipeline steps = suited_to(job.output, job.steps);
  Processed processed{.outcomes = Evaluator().run(steps, job.input, context.silent()), .result = job.input};
  const SourcePtr last = steps.empty() ? job.input : processed.outcomes.back().image;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Outcome& outcome = processed.outcomes[i];
    const SourcePtr input = std::exchange(processed.result, outcome.image);
    processed.warnings.append_range(outcome.warnings);
    if (outcome.image != input && outcome.image != last)
      warn_of_clipping(count_clipped(*outcome.image, context), *outcome.image, processed);
    if (!is_reported(steps[i]) || !(job.reports_wanted || input->info().kind == Kind::labels)) continue;
    processed.reports.push_back(measure_resample(steps[i], *input, outcome, context.silent()));
    const std::string lost = lost_labels_warning(processed.reports.back());
    if (!lost.empty()) processed.warnings.push_back(lost);
  }
  for (const auto& [extra, path] : job.extras) {
    const DType dtype = processed.outcomes.back().extras.at(extra)->info().dtype;
    if (!can_store(path, dtype))
      fail(ErrorCode::bad_argument, "{} cannot hold the {}, which are {}; use .nii.gz", path.string(), extra,
           name(dtype));
  }
  Tally tally;
  processed.warnings.append_range(
      write_image(*last, job.output, job.overwrite, {context.stop, context.progress, &tally}));
  for (const auto& [extra, path] : job.extras)
    write_image(*processed.outcomes.back().extras.at(extra), path, job.overwrite, context);
  warn_of_clipping(tally.clipped, *last, processed);
  return processed;
}

}  // namespace voxscope
