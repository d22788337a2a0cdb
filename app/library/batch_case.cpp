// One case of a batch. Its outputs are made in a hidden folder, and moved to their places once all are whole.

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "app/library/batch.h"
#include "app/library/case_record.h"
#include "app/library/open.h"
#include "app/library/quality_page.h"
#include "app/library/run.h"
#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "core/pipeline/read_parameters.h"
#include "ops/analysis/report_meter.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

class CaseRun {
 public:
  CaseRun(const Batch& batch, const Case& one, const Context& context)
      : batch_(batch), case_(one), context_(context), staging_(case_file(batch.plan, one, ".part")) {}
  ~CaseRun() {
    std::error_code ignored;
    remove_all(staging_, ignored);
  }

  CaseStatus run() {
    const std::string made_from = open_inputs();
    std::optional<Json> record = read_record(batch_.plan, case_);
    const bool finished = batch_.overwrite == Overwrite::refuse && is_finished(record, made_from);
    if (!finished) {
      record = Json{{"made_from", made_from}, {"roles", compute()}};
      commit(*record);
    }
    if (batch_.snapshots && !record->contains("snapshot")) {
      (*record)["snapshot"] = take_snapshot(batch_.plan, case_, *record, context_);
      write_record(batch_.plan, case_, *record);
    }
    return finished ? CaseStatus::skipped : CaseStatus::done;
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
      facts += text(" {} {}", batch_.plan.roles[role], checksum_of(files_.back().files, context_));
      for (const auto& [name, value] : settings_of(reading).values)
        facts += text(" {}={}", name, describe(value));
    }
    return checksum_of_text(facts);
  }

  // Refuses outputs that came from anything else. Our own may be incomplete, and are then made again.
  bool is_finished(const std::optional<Json>& record, const std::string& made_from) const {
    bool complete = true;
    for (std::size_t role = 0; role < case_.outputs.size(); ++role) {
      const fs::path& output = case_.outputs[role];
      complete &= exists(output);
      if (!exists(output)) continue;
      const bool same_origin = record && record->at("made_from") == made_from;
      if (same_origin && record->at("roles").at(role).at("checksum") == checksum_of({output}, context_))
        continue;
      fail(ErrorCode::bad_argument, "{} {}; use {} to replace it", output.string(),
           !record
               ? "exists, and no batch has a record of it"
               : (same_origin ? "has changed since it was made" : "was made from another pipeline or input"),
           option("force"));
    }
    return complete;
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
    remove_all(staging_);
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
                                            {"checksum", checksum_of({staged(role)}, context_)},
                                            {"result", to_json(result)}});
      entry["result"]["warnings"] = warnings;
    }
    return roles;
  }

  fs::path staged(std::size_t role) const {
    return staging_ / std::to_string(role) / case_.outputs[role].filename();
  }

  JobResult run_role(std::size_t role, const Pipeline& steps, const SourcePtr& input) const {
    create_directories(staged(role).parent_path());
    try {
      return voxscope::run({steps, input, staged(role), Overwrite::allow, resamples(steps)}, context_);
    } catch (const Error& error) {
      std::string message = error.what();
      if (message.starts_with(staged(role).string()))
        message.replace(0, staged(role).string().size(), case_.outputs[role]);
      throw Error(error.code(), message.starts_with(case_.outputs[role].string())
                                    ? message
                                    : case_.inputs[role].string() + ": " + message);
    }
  }

  // The old outputs go first and the record comes next, so wherever this is cut short, a rerun sees an
  // incomplete case of its own.
  void commit(const Json& record) const {
    context_.check_stop();
    for (const fs::path& output : case_.outputs) {
      create_directories(absolute(output).parent_path());
      within(output.string(), [&] { check_writable(output, Overwrite::allow); });
    }
    for (const fs::path& output : case_.outputs) fs::remove(output);
    write_record(batch_.plan, case_, record);
    for (std::size_t role = 0; role < case_.outputs.size(); ++role) {
      const std::vector<fs::path> files(fs::directory_iterator(staged(role).parent_path()), {});
      for (const fs::path& file : files) move_file(file, case_.outputs[role].parent_path() / file.filename());
    }
  }

  // A folder of outputs may be a link to another disk.
  static void move_file(const fs::path& from, const fs::path& to) {
    std::error_code error;
    rename(from, to, error);
    if (!error) return;
    const fs::path beside = to.parent_path() / ('.' + to.filename().string() + ".part");
    copy_file(from, beside, fs::copy_options::overwrite_existing);
    rename(beside, to);
  }

  const Batch& batch_;
  const Case& case_;
  const Context& context_;
  fs::path staging_;
  std::vector<ImageFile> files_;
};

}  // namespace

CaseResult run_case(const Batch& batch, const Case& one, const Context& context) {
  const auto start = std::chrono::steady_clock::now();
  CaseResult result;
  try {
    result.status = CaseRun(batch, one, context).run();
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
