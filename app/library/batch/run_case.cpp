// One case of a batch. None of its outputs appears until all are whole.

#include <algorithm>
#include <chrono>

#include "app/library/batch/quality_page.h"
#include "app/library/case.h"
#include "app/library/open.h"
#include "core/base/paths.h"
#include "core/data/field_of_view.h"
#include "core/io/files/file_lock.h"
#include "core/pipeline/read_parameters.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

class CaseRun {
 public:
  CaseRun(const BatchPlan& plan, const CaseFiles& one, const Context& context)
      : plan_(plan), case_(one), context_(context), lock_(case_file(plan, one, ".lock"), context) {}

  CaseResult run() {
    const std::string made_from = open_inputs();
    std::optional<CaseRecord> record = read_record(plan_, case_);
    const bool finished = plan_.request.overwrite == Overwrite::refuse && is_finished(record, made_from);
    if (!finished) commit(record.emplace(CaseRecord{.made_from = made_from, .roles = compute()}));
    if (plan_.request.snapshots && record->measures.empty()) {
      take_snapshot(plan_, case_, *record, context_);
      write_record(plan_, case_, *record);
    }
    return {.status = finished ? CaseStatus::skipped : CaseStatus::done, .made_from = made_from};
  }

 private:
  // Reads the headers, and returns what stands for all that the case is made from.
  std::string open_inputs() {
    std::string facts = plan_.steps_checksum;
    for (std::size_t role = 0; role < case_.inputs.size(); ++role) {
      const ReadOptions reading = plan_.reading_of(role);
      files_.push_back(open_file(case_.inputs[role], reading, context_, plan_.index.get()));
      facts += text(" {} {}", plan_.roles[role],
                    checksum_of(files_of(files_.back(), case_.inputs[role]), context_));
      for (const auto& [name, value] : settings_of(reading).values)
        facts += text(" {}={}", name, describe(value));
    }
    for (const auto& [role, path] : case_.transforms)
      facts += text(" {} {}", role, checksum_of({path}, context_));
    return checksum_of_text(facts);
  }

  // Refuses outputs that came from anything else. Our own may be incomplete, and are then made again.
  bool is_finished(const std::optional<CaseRecord>& record, const std::string& made_from) {
    const bool same_origin = record && record->made_from == made_from;
    std::vector<fs::path> outputs = case_.outputs;
    for (const auto& [name, checksum] : same_origin ? record->files : CaseRecord{}.files) {
      const fs::path& output = outputs.emplace_back(plan_.request.folder / name);
      if (exists(output) && checksum == checksum_of({output}, context_)) own_.insert(absolute_name(output));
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
    plan_.files.require_unread(output);
    names_.push_back(output);
    return own_.contains(absolute_name(output)) ? Overwrite::allow : plan_.request.overwrite;
  }

  OpenedImage read_input(std::size_t role) {
    const OpenedImage stored = std::exchange(files_[role], {}).read(context_);
    OpenedImage image = recognised(stored, case_.inputs[role], std::nullopt, context_);
    const ImageInfo seen = image.source->info();
    const std::optional<Kind> kind = plan_.reading_of(role).kind;
    if (!kind || (seen.kind == *kind && seen.kind_certain && !seen.meaning.is_tensor())) return image;
    image = recognised(stored, case_.inputs[role], kind, context_);
    if (seen.kind_certain && seen.kind != *kind && plan_.has_table()) {
      image.notices.emplace_back(NoticeCode::unlike_column,
                                 text("it is taken as {} like the rest of its column, but looks like {}",
                                      name(*kind), describe_kind(seen)));
    }
    return image;
  }

  std::vector<RoleRecord> compute() {
    Case subject{.steps = plan_.steps};
    open_arguments(subject.steps, case_.transforms, context_);
    std::vector<RoleRecord> records;
    std::map<std::string, Destination> destinations;
    for (std::size_t role = 0; role < files_.size(); ++role) {
      const auto [image, notices] = read_input(role);
      const ImageInfo& info = image->info();
      subject.roles.emplace_back(plan_.roles[role], image);
      records.push_back(
          {info.kind, describe_grid(info), "", volume_of(info), info.geometry.voxel_volume(), notices});
      destinations[plan_.roles[role]] = {.path = case_.outputs[role],
                                         .report_wanted = role > 0 || resamples(plan_.steps),
                                         .files = &outputs_};
    }
    const auto results = within(plan_.has_table() ? case_.id : case_.inputs[0].string(),
                                [&] { return voxscope::run(subject, destinations, context_); });
    for (auto role = plan_.roles.begin(); RoleRecord& record : records)
      add_result(results.at(*role++), record);
    return records;
  }

  void add_result(const JobResult& result, RoleRecord& record) const {
    record.grid = describe_grid(result.image->info());
    record.notices.append_range(result.notices);
    record.notices.append_range(ran_on_cpu(result));
    record.result = to_json(result);
    record.result.update(to_json(record.notices));
    for (std::size_t i = 0; i < result.steps.size(); ++i) {
      if (result.steps[i].table)
        record.tables[std::ranges::count_if(std::span(plan_.steps).first(*result.steps[i].index), measures)] =
            i;
    }
  }

  // The old outputs go first and the record comes next, so wherever this is cut short, a rerun sees an
  // incomplete case of its own.
  void commit(CaseRecord& record) {
    // A side file that is right already is not written again.
    for (const fs::path& output : case_.outputs) {
      for (const fs::path& file : side_files_of(output))
        record.files[name_in_folder(plan_, file)] = checksum_of({file}, context_);
    }
    for (auto name = names_.begin(); const OutputFile& file : outputs_.files())
      record.files[name_in_folder(plan_, *name++)] = checksum_of({file.draft()}, context_);
    context_.check_stop();
    for (const OutputFile& file : outputs_.files()) {
      if (plan_.request.overwrite == Overwrite::allow) fs::remove(file.path());
    }
    write_record(plan_, case_, record);
    outputs_.commit();
  }

  const BatchPlan& plan_;
  const CaseFiles& case_;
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

CaseResult Batch::run_case(std::size_t index, const Context& context) const {
  const auto start = std::chrono::steady_clock::now();
  CaseResult result;
  try {
    result = CaseRun(*plan_, plan_->cases.at(index), context).run();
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
