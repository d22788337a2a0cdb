#include "app/library/batch_summary.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "app/library/case_record.h"
#include "app/library/quality_page.h"
#include "core/data/error.h"
#include "core/io/files/file_lock.h"

namespace voxscope {
namespace {

Cell cell_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_integer()) return value.get<Index>();
  return value.is_number() ? Cell{value.get<double>()} : Cell{};
}

Json roles_of(const BatchPlan& plan, const Case& one, const CaseResult& result) {
  const std::optional<Json> record = read_record(plan, one, result);
  return record ? record->at("roles") : Json::array();
}

Table rows_from(const BatchPlan& plan, const Case& one, const CaseResult& result, const Json& roles) {
  const bool named = !plan.roles.front().empty();
  Table table{
      .columns = {"input", "output", "status", "kind", "grid", "centroid_shift_mm", "seconds", "message"}};
  if (named) table.columns.insert(table.columns.begin(), {"id", "role"});
  for (std::size_t role = 0; role < plan.roles.size(); ++role) {
    const Json found = role < roles.size() ? roles[role] : Json{{"result", {{"warnings", {result.error}}}}};
    const Json& report = found.at("result");
    std::vector<Cell>& row = table.rows.emplace_back();
    if (named) row = {one.id, plan.roles[role]};
    row.append_range(std::array<Cell, 8>{one.inputs[role].string(), one.outputs[role].string(),
                                         name(result.status), cell_of(found.value("kind", Json())),
                                         cell_of(found.value("grid", Json())),
                                         cell_of(report.value("centroid_shift_mm", Json())), result.seconds,
                                         join(report.at("warnings").get<std::vector<std::string>>(), "; ")});
  }
  return table;
}

// Calls `visit` with each row of the table that is the `index`th of its image, after the cells that say whose
// it is.
void for_each_row(const BatchPlan& plan, std::span<const CaseResult> results, Index index,
                  const std::function<void(const Json& row)>& visit) {
  for (auto result = results.begin(); const Case& one : plan.cases) {
    for (auto role = plan.roles.begin(); const Json& found : roles_of(plan, one, *result++)) {
      const Json owner = role->empty() ? Json{{"input", one.id}} : Json{{"id", one.id}, {"role", *role}};
      ++role;
      for (Index earlier = 0; const Json& step : found.at("result").at("steps")) {
        if (!step.contains("table") || earlier++ != index) continue;
        for (const Json& cells : step.at("table")) {
          Json row = owner;
          row.update(cells);
          visit(row);
        }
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
  for (auto result = results.begin(); const Case& one : plan.cases) {
    const Table rows = summary_rows(plan, one, *result++);
    table.columns = rows.columns;
    table.rows.append_range(rows.rows);
  }
  file.write_text(with_options_spelt(as_json ? to_text(to_json(table)) : to_csv(table), as_flag));
}

struct CohortFile {
  std::filesystem::path path;
  std::function<void(std::span<const CaseResult> results, Sink& file)> write;
};

std::vector<CohortFile> cohort_files(const Batch& batch) {
  const BatchPlan& plan = batch.plan;
  // Each shard writes the files of its own cases.
  const std::string suffix = batch.shard.empty() ? "" : '-' + join(split(batch.shard, '/'), "-of-");
  std::vector<CohortFile> files;
  for (const Step& step : batch.recipe.steps) {
    if (!step.enabled || step.filter->role != FilterRole::measure) continue;
    const Index index = std::ssize(files);
    files.emplace_back(
        plan.folder / text("stats{}{}.csv", index == 0 ? "" : std::to_string(index + 1), suffix),
        [&plan, index](auto results, Sink& file) { save_table(plan, results, index, file); });
  }
  if (batch.snapshots)
    files.emplace_back(plan.folder / text("qc{}.html", suffix),
                       std::bind_front(write_quality_page, std::cref(plan)));
  if (batch.summary.empty()) return files;
  const std::string extension = lowercase(batch.summary.extension().string());
  if (extension != ".csv" && extension != ".json")
    fail(ErrorCode::bad_argument, "summary is {}; use a name that ends in .csv or .json",
         batch.summary.string());
  files.emplace_back(batch.summary, [&plan, extension](auto results, Sink& file) {
    save_summary(plan, results, extension == ".json", file);
  });
  return files;
}

std::set<std::string> case_names(const BatchPlan& plan) {
  std::set<std::string> names;
  for (const Case& one : plan.cases) names.insert(name_in_folder(plan, one.outputs.front()));
  return names;
}

// The same command must work twice, so a batch may replace what it wrote itself, if no case drops out.
Overwrite may_replace(const Batch& batch, const std::filesystem::path& path) {
  if (batch.overwrite == Overwrite::allow || !is_regular_file(path)) return batch.overwrite;
  if (is_empty(path)) return Overwrite::allow;
  const Json record = Json::parse(std::ifstream(hidden_file(batch.plan, path, ".json")), nullptr, false);
  if (!record.contains("cases") || record.value("checksum", "") != checksum_of({path}, {}))
    return Overwrite::refuse;
  if (std::ranges::includes(case_names(batch.plan), record.at("cases").get<std::set<std::string>>()))
    return Overwrite::allow;
  fail(ErrorCode::bad_argument, "has cases that are not in this batch; move it away, or use {} to replace it",
       option("force"));
}

}  // namespace

Table summary_rows(const BatchPlan& plan, const Case& one, const CaseResult& result) {
  return rows_from(plan, one, result, roles_of(plan, one, result));
}

Json summary_json(const BatchPlan& plan, std::span<const CaseResult> results) {
  Json all = Json::array();
  for (auto result = results.begin(); const Case& one : plan.cases) {
    const Json roles = roles_of(plan, one, *result);
    Json rows = to_json(rows_from(plan, one, *result++, roles));
    for (std::size_t role = 0; role < roles.size(); ++role) rows[role].update(roles[role].at("result"));
    all.insert(all.end(), rows.begin(), rows.end());
  }
  return all;
}

void plan_cohort_files(Batch& batch) {
  for (const auto& [path, write] : cohort_files(batch)) {
    batch.plan.files.writes(path);
    within(path.string(), [&] { check_writable(path, may_replace(batch, path), Folders::made); });
  }
}

std::vector<std::filesystem::path> save_cohort_files(const Batch& batch, std::span<const CaseResult> results,
                                                     const Context& context) {
  std::vector<std::filesystem::path> paths;
  for (const auto& [path, write] : cohort_files(batch)) {
    within(paths.emplace_back(path).string(), [&] {
      const FileLock lock(hidden_file(batch.plan, path, ".lock"), context);
      OutputFile file(path, may_replace(batch, path), Folders::made);
      write(results, file);
      file.commit();
      write_record(hidden_file(batch.plan, path, ".json"),
                   {{"checksum", checksum_of({path}, context)}, {"cases", case_names(batch.plan)}});
    });
  }
  return paths;
}

}  // namespace voxscope
