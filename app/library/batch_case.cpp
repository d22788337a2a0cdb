// One case of a batch. None of its outputs appears until all are whole.

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "app/library/batch.h"
#include "app/library/case_record.h"
#include "app/library/open.h"
#include "app/library/quality_page.h"
#include "app/library/run.h"
#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "core/io/files/file_lock.h"
#include "core/io/nifti/gradient_files.h"
#include "core/pipeline/read_parameters.h"
#include "ops/analysis/report_meter.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

class CaseRun {
 public:
  CaseRun(const Batch& batch, const Case& one, const Context& context)
      : batch_(batch), case_(one), context_(context), lock_(case_file(batch.plan, one, ".lock"), context) {}

  CaseResult run() {
    const std::string made_from = open_inputs();
    std::optional<Json> record = read_record(batch_.plan, case_);
    const bool finished = batch_.overwrite == Overwrite::refuse && is_finished(record, made_from);
    if (!finished) {
      record = Json{{"made_from", made_from}, {"roles", compute()}};
      commit(*record);
    }
    if (batch_.snapshots && !record->contains("snapshot")) {
      (*record)["snapshot"] = take_snapshot(batch_.plan, case_, *record, context_);
      write_record(case_file(batch_.plan, case_, ".json"), *record);
    }
    return {.status = finished ? CaseStatus::skipped : CaseStatus::done, .made_from = made_from};
  }

 private:
  std::optional<Kind> kind_of(std::size_t role) const {
    const auto found = batch_.kinds.find(batch_.plan.roles[role]);
    return found == batch_.kinds.end() ? std::nullopt : std::optional(found->second);
  }

  // Reads the headers, and returns what stands for all that the case is made from.
  std::string open_inputs() {
    std::string facts = batch_.steps_checksum;
    for (std::size_t role = 0; role < case_.inputs.size(); ++role) {
      ReadOptions reading = role == 0 ? batch_.reading : ReadOptions{.axes = batch_.reading.axes};
      reading.kind = kind_of(role);
      files_.push_back(batch_.plan.index->open(case_.inputs[role], reading, context_));
      facts += text(" {} {}", batch_.plan.roles[role],
                    checksum_of(files_of(files_.back(), case_.inputs[role]), context_));
      for (const auto& [name, value] : settings_of(reading).values)
        facts += text(" {}={}", name, describe(value));
    }
    return checksum_of_text(facts);
  }

  // Refuses outputs that came from anything else. Our own may be incomplete, and are then made again.
  bool is_finished(const std::optional<Json>& record, const std::string& made_from) {
    const bool same_origin = record && record->at("made_from") == made_from;
    std::vector<fs::path> outputs = case_.outputs;
    for (const Json made = same_origin ? record->at("files") : Json::object();
         const auto& file : made.items()) {
      const fs::path& output = outputs.emplace_back(batch_.plan.folder / file.key());
      if (exists(output) && file.value() == checksum_of({output}, context_))
        own_.insert(absolute_name(output));
    }
    for (const fs::path& output : outputs) {
      if (!exists(output) || own_.contains(absolute_name(output))) continue;
      fail(ErrorCode::bad_argument, "{} {}; use {} to replace it", output.string(),
           !record
               ? "exists, and no batch has a record of it"
               : (same_origin ? "has changed since it was made" : "was made from another pipeline or input"),
           option("force"));
    }
    return std::ranges::all_of(outputs, [](const fs::path& output) { return exists(output); });
  }

  Overwrite may_replace(const fs::path& output) {
    batch_.plan.files.require_unread(output);
    names_.push_back(output);
    return own_.contains(absolute_name(output)) ? Overwrite::allow : batch_.overwrite;
  }

  OpenedImage read_input(std::size_t role) {
    OpenedImage image = std::exchange(files_[role], {}).read(context_);
    const SourcePtr stored = image.source;
    image.source = recognised(stored, std::nullopt, context_);
    const ImageInfo seen = image.source->info();
    if (const std::optional<Kind> kind = kind_of(role);
        kind && (seen.kind != *kind || !seen.kind_certain || seen.meaning.is_tensor())) {
      image.source = recognised(stored, kind, context_);
      if (seen.kind_certain && seen.kind != *kind && !batch_.plan.roles[role].empty())
        image.warnings.push_back(text("it is taken as {} like the rest of its column, but looks like {}",
                                      name(*kind), describe_kind(seen)));
    }
    return image;
  }

  Pipeline with_roles(Pipeline steps, const std::vector<OpenedImage>& inputs) const {
    const std::vector<std::string>& roles = batch_.plan.roles;
    for (ImageArgument* image : image_arguments(steps)) {
      if (image->role().empty()) continue;
      const auto role = std::ranges::find(roles, image->role()) - roles.begin();
      image->source = with_names_beside(inputs.at(role), case_.inputs[role]).source;
    }
    return steps;
  }

  const Follower* follower_for(std::size_t role) const {
    Index earlier = 0;
    for (std::size_t other = 1; other < role; ++other) earlier += kind_of(other) == kind_of(role) ? 1 : 0;
    for (const Follower& follower : batch_.recipe.followers) {
      if (follower.kind == kind_of(role) && earlier-- == 0) return &follower;
    }
    return nullptr;
  }

  Json compute() {
    std::vector<OpenedImage> inputs;
    for (std::size_t role = 0; role < files_.size(); ++role) inputs.push_back(read_input(role));
    Json roles = Json::array();
    std::vector<StepGrid> made;
    for (std::size_t role = 0; role < inputs.size(); ++role) {
      const ImageInfo& input = inputs[role].source->info();
      const Follower* own = follower_for(role);
      const Pipeline steps = role == 0
                                 ? batch_.recipe.steps
                                 : following_steps(inputs[0].source, batch_.recipe.steps, made, input.kind,
                                                   own != nullptr ? std::optional(own->steps) : std::nullopt,
                                                   own != nullptr ? own->method : "auto");
      const JobResult result = run_role(role, with_roles(steps, inputs), inputs[role].source);
      for (const StepResult& step : role == 0 ? result.steps : std::vector<StepResult>{})
        made.push_back(step.made);
      std::vector<std::string> warnings = inputs[role].warnings;
      warnings.append_range(result.warnings);
      for (const StepResult& step : result.steps) {
        if (!step.device_reason.empty()) warnings.push_back(where_it_ran(step));
      }
      Json& entry = roles.emplace_back(Json{{"kind", name(input.kind)},
                                            {"input_grid", describe_grid(input)},
                                            {"grid", describe_grid(result.image->info())},
                                            {"input_mm3", volume_of(input)},
                                            {"voxel_mm3", input.geometry.voxel_volume()},
                                            {"result", to_json(result)}});
      entry["result"]["warnings"] = warnings;
    }
    return roles;
  }

  JobResult run_role(std::size_t role, const Pipeline& steps, const SourcePtr& input) {
    return within(case_.inputs[role].string(), [&] {
      return voxscope::run({.steps = steps,
                            .input = input,
                            .output = case_.outputs[role],
                            .report_wanted = resamples(steps),
                            .files = &outputs_},
                           context_);
    });
  }

  // The old outputs go first and the record comes next, so wherever this is cut short, a rerun sees an
  // incomplete case of its own.
  void commit(Json& record) {
    Json& files = record["files"];
    // A side file that is right already is not written again.
    for (const fs::path& output : case_.outputs) {
      for (const fs::path& file : gradient_files_beside(output))
        files[name_in_folder(batch_.plan, file)] = checksum_of({file}, context_);
    }
    for (auto name = names_.begin(); const OutputFile& file : outputs_.files())
      files[name_in_folder(batch_.plan, *name++)] = checksum_of({file.draft()}, context_);
    context_.check_stop();
    for (const OutputFile& file : outputs_.files()) {
      if (batch_.overwrite == Overwrite::allow) fs::remove(file.path());
    }
    write_record(case_file(batch_.plan, case_, ".json"), record);
    outputs_.commit();
  }

  const Batch& batch_;
  const Case& case_;
  const Context& context_;
  FileLock lock_;
  /// Those that the record names, and that are still as they were made.
  std::set<fs::path> own_;
  /// Of `outputs_`, with their links unresolved.
  std::vector<fs::path> names_;
  OutputGroup outputs_{[this](const fs::path& path) { return may_replace(path); }, Folders::made};
  std::vector<ImageFile> files_;
};

}  // namespace

CaseResult run_case(const Batch& batch, const Case& one, const Context& context) {
  const auto start = std::chrono::steady_clock::now();
  CaseResult result;
  try {
    result = CaseRun(batch, one, context).run();
  } catch (const std::exception& error) {
    context.check_stop();
    result = {.status = CaseStatus::failed, .error = error.what()};
  }
  result.seconds =
      std::chrono::round<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start).count() /
      1000.0;
  return result;
}

}  // namespace voxscope
