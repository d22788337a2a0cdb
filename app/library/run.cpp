#include "app/library/run.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/data/axis_order.h"
#include "core/data/error.h"
#include "core/io/files/raw_voxels.h"
#include "core/pipeline/evaluator.h"
#include "ops/analysis/report_meter.h"
#include "ops/analysis/summary.h"
#include "ops/devices/device_image.h"
#include "ops/devices/devices.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// Whether a step has a type that is left to choose itself, or one that was asked for.
bool has_dtype(const Step& step, bool asked) {
  const Parameter* dtype = step.filter->parameter("dtype");
  if (dtype == nullptr || step.filter->role != FilterRole::transform || !step.enabled) return false;
  return asked == (step.settings.has("dtype") && step.settings.value("dtype") != dtype->default_value);
}

bool is_picture(const std::filesystem::path& output) {
  return !output.empty() && !can_store(output, DType::float32);
}

Pipeline suited_to_output(const Job& job) {
  Pipeline pipeline = job.steps;
  if (job.dicom || !is_picture(job.output)) return pipeline;
  for (Step& step : pipeline) {
    if (has_dtype(step, false)) step.settings.values["dtype"] = step.filter->picture_dtype;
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
  const Summary values = summarize(result, context.silent().counting_in(nullptr));
  return values.min >= INT32_MIN && values.max <= INT32_MAX ? DType::int32 : info.dtype;
}

void check_extras(const Job& job, const Outcome& last) {
  for (const auto& [extra, path] : job.extras) {
    const DType dtype = last.extras.at(extra)->info().dtype;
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
                           meter.add(slab, voxels, context);
                         });
}

// Whether to keep a step's result, so that nothing later computes any of it again.
bool is_read_again(const Pipeline& steps, std::size_t index, const ImageInfo& result) {
  const auto next = std::ranges::find_if(steps.begin() + index + 1, steps.end(), &Step::enabled);
  if (next == steps.end()) return false;
  if (reading_of(*next->filter, complete(*next->filter, next->settings)) != Reading::once ||
      !next->filter->extra_outputs.empty())
    return true;
  // The report reads the first volume wherever the quantity changes.
  return result.frames * result.channels == 1 &&
         !(next->filter->keeps_quantity && steps[index].filter->keeps_quantity);
}

class Runner {
 public:
  Runner(const Job& job, const Context& context)
      : job_(job), context_(context), meter_(job.input, !job.report_wanted), result_{.image = job.input} {}

  JobResult run() && {
    const Pipeline steps = suited_to_output(job_);
    Outcome last;
    for (std::size_t i = 0; i < steps.size(); ++i)
      last = within(describe_step(steps, i), [&] { return take_step(steps, i); });
    check_extras(job_, last);
    // The result is measured while it is written, so that it is not computed twice.
    meter_.finish(context_);
    const SourcePtr image = meter_.awaits_result() ? watched(result_.image, meter_) : result_.image;
    if (job_.take) {
      job_.take(*image, context_);
    } else {
      job_.output.empty() ? keep(image) : save(image);
    }
    for (const auto& [extra, path] : job_.extras) {
      for (const std::string& warning : write(last.extras.at(extra), path))
        result_.warnings.push_back(text("the {} in {}: {}", extra, path.string(), warning));
    }
    if (job_.output.empty()) confirm_input(context_);
    own_files_.commit();
    add_report();
    return std::move(result_);
  }

 private:
  // Of a step that made an image.
  struct Count {
    std::size_t step = 0;
    DType dtype{};
    std::shared_ptr<Counters> counters = std::make_shared<Counters>();
    /// In their place, if it ran on a device.
    std::shared_ptr<const DeviceRecord> record;
  };

  Outcome take_step(const Pipeline& steps, std::size_t index) {
    Outcome outcome =
        Evaluator(0, on_device).apply(with_roles_landed(steps[index]), result_.image, context_.silent());
    result_.steps.push_back({steps[index].filter->id,
                             outcome.method,
                             outcome.device,
                             outcome.device_reason,
                             std::exchange(outcome.table, {}),
                             {grid_source(outcome.image->info()), outcome.has_fill},
                             outcome.traffic});
    result_.warnings.append_range(outcome.warnings);
    if (outcome.motion)
      moves_.push_back(
          *step_moving_as(steps[index], result_.image->info(), grid_source(outcome.image->info())));
    if (outcome.image == result_.image) return outcome;
    Count& count = counts_.emplace_back(index, outcome.image->info().dtype);
    if (const DeviceImage* placed = as_device_image(outcome.image)) {
      // The next step must find it as it is, to use it where it lies.
      count.record = placed->record();
    } else {
      outcome.image = counted_in(outcome.image, count.counters);
      if (is_read_again(steps, index, outcome.image->info())) outcome.image = held(outcome.image, context_);
    }
    meter_.follow(steps[index], outcome, context_);
    result_.image = outcome.image;
    // The rest would keep this step's input in memory.
    return index + 1 < steps.size() ? Outcome{} : outcome;
  }

  // Another image of the case has not been through the steps so far.
  Step with_roles_landed(Step step) const {
    for (auto& [name, value] : step.settings.values) {
      auto* image = std::get_if<ImageArgument>(&value);
      if (step.enabled && image != nullptr && image->source && !image->role().empty() &&
          !step.filter->parameter(name)->grid_only)
        image->source = landed_on(result_.image->info(), moved(image->source), context_);
    }
    return step;
  }

  SourcePtr moved(const SourcePtr& image) const {
    return moves_.empty() ? image : Evaluator().run(moves_, image, context_.silent()).back().image;
  }

  // A mapped file says that it has changed only when it is next read.
  void confirm_input(const Context& context) const {
    if (job_.input && job_.input->is_in_memory()) job_.input->read(job_.input->info().region(), context);
  }

  // So that no output is made of two versions of the input.
  SourcePtr confirmed(const SourcePtr& image) const {
    return computed_source(image->info(),
                           [this, image](const Region& region, const Tensor& voxels, const Context& context) {
                             image->fill(region, voxels, context);
                             confirm_input(context);
                           });
  }

  std::vector<std::string> write(const SourcePtr& image, const std::filesystem::path& path) {
    return write_image(*confirmed(is_picture(path) ? as_upright_picture(image) : image), path,
                       job_.files != nullptr ? *job_.files : own_files_, context_);
  }

  void keep(const SourcePtr& image) {
    if (image == job_.input) return;
    // It is fetched now, while a fault can still be reported.
    if (as_device_image(image) != nullptr) image->read(image->info().region(), context_);
    const SourcePtr kept = held(image, context_);
    if (kept != image) {
      result_.image = kept;
    } else if (meter_.awaits_result()) {
      for_each_slab(*image, image->info().region(), context_, [](const Region&, const Tensor&) {});
    }
  }

  void save(const SourcePtr& image) {
    if (job_.dicom) {
      // The series' writer may read its image twice, and the report must see each voxel once.
      keep(image);
      return result_.warnings.append_range(
          dicom::write_series(*confirmed(result_.image), job_.output, *job_.dicom, job_.overwrite, context_));
    }
    const DType dtype = dtype_to_write(job_, *result_.image, context_);
    result_.image = cast_source(result_.image, dtype);
    result_.warnings.append_range(write(cast_source(image, dtype), job_.output));
  }

  void add_report() {
    Report report = meter_.report();
    if (std::string lost = lost_labels_warning(report); !lost.empty())
      result_.warnings.push_back(std::move(lost));
    for (const auto& [step, dtype, counters, record] : counts_) {
      if (record && !record->late_reason.empty()) {
        result_.steps[step].device = "cpu";
        result_.steps[step].device_reason = record->late_reason;
      }
      const Index clipped = record ? record->clipped : counters->clipped.load();
      report.clipped += clipped;
      if (clipped > 0)
        result_.warnings.push_back(
            text("{} {} clipped to fit {}", clipped, clipped == 1 ? "voxel" : "voxels", name(dtype)));
    }
    if (job_.report_wanted) result_.report = report;
  }

  const Job& job_;
  const Context& context_;
  ReportMeter meter_;
  JobResult result_;
  OutputGroup own_files_{job_.overwrite};
  /// The transforms so far, as steps for another image.
  Pipeline moves_;
  std::vector<Count> counts_;
};

}  // namespace

JobResult run(const Job& job, const Context& context) {
  return Runner(job, context).run();
}

Json to_json(const JobResult& result) {
  Json json = result.report ? to_json(*result.report) : Json::object();
  Json& steps = json["steps"] = Json::array();
  for (const StepResult& step : result.steps) {
    steps.push_back({{"filter", step.filter},
                     {"method", step.method},
                     {"device", step.device},
                     {"device_reason", step.device_reason},
                     {"uploaded_bytes", step.traffic ? step.traffic->uploaded_bytes.load() : 0},
                     {"downloaded_bytes", step.traffic ? step.traffic->downloaded_bytes.load() : 0}});
    if (step.table) steps.back()["table"] = to_json(*step.table);
  }
  json["warnings"] = result.warnings;
  return json;
}

std::string where_it_ran(const std::string& what, const std::string& device,
                         const std::string& device_reason) {
  if (!device_reason.empty()) return text("{} ran on the CPU, because {}", what, device_reason);
  return device == "cpu" ? "" : text("{} ran on {}", what, device);
}

std::string where_it_ran(const StepResult& step) {
  return where_it_ran(step.filter, step.device, step.device_reason);
}

}  // namespace voxscope
