#include "app/library/batch/cohort_files.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/library/batch/quality_page.h"
#include "app/library/batch/record.h"
#include "core/data/error.h"
#include "core/io/files/file_lock.h"

namespace voxscope {
namespace {

Cell cell_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_integer()) return value.get<Index>();
  return value.is_number() ? Cell{value.get<double>()} : Cell{};
}

// A row for each role of a case. Those of a table of cases start with `id` and `role`.
Table rows_of(const BatchPlan& plan, const CaseFiles& one, const CaseState& state) {
  const auto& [result, record] = state;
  Table table{
      .columns = {"input", "output", "status", "kind", "grid", "centroid_shift_mm", "seconds", "message"}};
  if (plan.has_table()) table.columns.insert(table.columns.begin(), {"id", "role"});
  for (std::size_t role = 0; role < plan.roles.size(); ++role) {
    std::vector<Cell>& row = table.rows.emplace_back();
    if (plan.has_table()) row = {one.id, plan.roles[role]};
    row.append_range(
        std::array<Cell, 3>{one.inputs[role].string(), one.outputs[role].string(), name(result.status)});
    if (record.roles.empty()) {
      row.append_range(std::array<Cell, 5>{Cell{}, Cell{}, Cell{}, result.seconds, result.error});
      continue;
    }
    const RoleRecord& found = record.roles.at(role);
    row.append_range(std::array<Cell, 5>{name(found.kind), found.grid,
                                         cell_of(found.result.value("centroid_shift_mm", Json())),
                                         result.seconds, join(warnings_in(found.notices), "; ")});
  }
  return table;
}

// Calls `visit` with each row of the `table`th measuring step, after the cells that say whose it is.
void for_each_row(const BatchPlan& plan, std::span<const CaseResult> results, Index table,
                  const std::function<void(const Json& row)>& visit) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::string& id = plan.cases[index].id;
    for (auto role = plan.roles.begin();
         const RoleRecord& found : state_of(plan, index, results[index]).record.roles) {
      const Json owner = plan.has_table() ? Json{{"id", id}, {"role", *role++}} : Json{{"input", id}};
      if (!found.tables.contains(table)) continue;
      for (const Json& cells : found.result.at("steps").at(found.tables.at(table)).at("table")) {
        Json row = owner;
        row.update(cells);
        visit(row);
      }
    }
  }
}

// A row at a time, since a cohort's table may be larger than any image in it.
void save_table(const BatchPlan& plan, std::span<const CaseResult> results, Index index, Sink& file) {
  // Only some cases may have names for their labels.
  Table table;
  for_each_row(plan, results, index, [&](const Json& row) {
    for (auto place = table.columns.begin(); const auto& item : row.items()) {
      const auto known = std::ranges::find(table.columns, item.key());
      place = (known != table.columns.end() ? known : table.columns.insert(place, item.key())) + 1;
    }
  });
  const std::string header = to_csv(table);
  file.write_text(header);
  std::string lines;
  for_each_row(plan, results, index, [&](const Json& row) {
    table.rows = {{}};
    for (const std::string& column : table.columns)
      table.rows[0].push_back(cell_of(row.value(column, Json())));
    lines += to_csv(table).substr(header.size());
    if (std::ssize(lines) > Index{1} << 20) file.write_text(std::exchange(lines, {}));
  });
  file.write_text(lines);
}

void save_summary(const BatchPlan& plan, std::span<const CaseResult> results, bool as_json, Sink& file) {
  Table table;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Table rows = rows_of(plan, plan.cases[index], state_of(plan, index, results[index]));
    table.columns = rows.columns;
    table.rows.append_range(rows.rows);
  }
  file.write_text(with_options_spelt(as_json ? to_text(to_json(table)) : to_csv(table), as_flag));
}

struct CohortFile {
  std::filesystem::path path;
  std::function<void(std::span<const CaseResult> results, Sink& file)> write;
};

std::vector<CohortFile> cohort_files(const BatchPlan& plan) {
  const BatchRequest& request = plan.request;
  // Each shard writes the files of its own cases.
  const std::string suffix = request.shard.empty() ? "" : '-' + join(split(request.shard, '/'), "-of-");
  std::vector<CohortFile> files;
  for (const Step& step : plan.steps) {
    if (!measures(step)) continue;
    const Index index = std::ssize(files);
    files.emplace_back(
        request.folder / text("stats{}{}.csv", index == 0 ? "" : std::to_string(index + 1), suffix),
        [&plan, index](auto results, Sink& file) { save_table(plan, results, index, file); });
  }
  if (request.snapshots)
    files.emplace_back(request.folder / text("qc{}.html", suffix),
                       std::bind_front(write_quality_page, std::cref(plan)));
  if (request.summary.empty()) return files;
  const std::string extension = lowercase(request.summary.extension().string());
  if (extension != ".csv" && extension != ".json")
    fail(ErrorCode::bad_argument, "summary is {}; use a name that ends in .csv or .json",
         request.summary.string());
  files.emplace_back(request.summary, [&plan, extension](auto results, Sink& file) {
    save_summary(plan, results, extension == ".json", file);
  });
  return files;
}

std::set<std::string> case_names(const BatchPlan& plan) {
  std::set<std::string> names;
  for (const CaseFiles& one : plan.cases) names.insert(name_in_folder(plan, one.outputs.front()));
  return names;
}

// The same command must work twice, so a batch may replace what it wrote itself, if no case drops out.
Overwrite may_replace(const BatchPlan& plan, const std::filesystem::path& path) {
  if (plan.request.overwrite == Overwrite::allow || !is_regular_file(path)) return plan.request.overwrite;
  if (is_empty(path)) return Overwrite::allow;
  const std::optional<CohortRecord> record = read_record(plan, path);
  if (!record || record->checksum != checksum_of({path}, {})) return Overwrite::refuse;
  if (std::ranges::includes(case_names(plan), record->cases)) return Overwrite::allow;
  fail(ErrorCode::bad_argument, "has cases that are not in this batch; move it away, or use {} to replace it",
       option("force"));
}

}  // namespace

void plan_cohort_files(BatchPlan& plan) {
  for (const auto& [path, write] : cohort_files(plan)) {
    plan.files.writes(path);
    within(path.string(), [&] { check_writable(path, may_replace(plan, path), Folders::made); });
  }
}

std::vector<std::filesystem::path> Batch::finish(std::span<const CaseResult> results,
                                                 const Context& context) const {
  std::vector<std::filesystem::path> paths;
  for (const auto& [path, write] : cohort_files(*plan_)) {
    within(paths.emplace_back(path).string(), [&] {
      const FileLock lock(hidden_file(*plan_, path, ".lock"), context);
      OutputFile file(path, may_replace(*plan_, path), Folders::made);
      write(results, file);
      file.commit();
      write_record(*plan_, path, {checksum_of({path}, context), case_names(*plan_)});
    });
  }
  return paths;
}

Json Batch::rows(std::span<const CaseResult> results) const {
  Json all = Json::array();
  for (std::size_t index = 0; index < results.size(); ++index) {
    const CaseState state = state_of(*plan_, index, results[index]);
    Json rows = to_json(rows_of(*plan_, plan_->cases[index], state));
    for (auto row = rows.begin(); const RoleRecord& role : state.record.roles) row++->update(role.result);
    all.insert(all.end(), rows.begin(), rows.end());
  }
  return all;
}

}  // namespace voxscope
