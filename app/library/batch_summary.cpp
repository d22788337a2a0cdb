#include "app/library/batch_summary.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/library/case_record.h"
#include "app/library/quality_page.h"
#include "core/data/error.h"

namespace voxscope {
namespace {

Cell cell_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_integer()) return value.get<Index>();
  return value.is_number() ? Cell{value.get<double>()} : Cell{};
}

Json roles_of(const BatchPlan& plan, const Case& one, const CaseResult& result) {
  const std::optional<Json> record =
      result.status == CaseStatus::failed ? std::nullopt : read_record(plan, one);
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
void save_table(const BatchPlan& plan, std::span<const CaseResult> results, Index index,
                const std::filesystem::path& path) {
  // Only some cases may have names for their labels.
  Table table;
  for_each_row(plan, results, index, [&](const Json& row) {
    for (auto place = table.columns.begin(); const auto& item : row.items()) {
      const auto known = std::ranges::find(table.columns, item.key());
      place = (known != table.columns.end() ? known : table.columns.insert(place, item.key())) + 1;
    }
  });
  OutputFile file(path, Overwrite::allow);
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
  file.commit();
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

std::vector<std::filesystem::path> save_cohort_files(const Batch& batch, std::span<const CaseResult> results,
                                                     const std::string& suffix) {
  std::vector<std::filesystem::path> paths;
  for (const Step& step : batch.recipe.steps) {
    if (!step.enabled || step.filter->role != FilterRole::measure) continue;
    const Index index = std::ssize(paths);
    paths.push_back(batch.plan.folder /
                    text("stats{}{}.csv", index == 0 ? "" : std::to_string(index + 1), suffix));
    within(paths.back().string(), [&] { save_table(batch.plan, results, index, paths.back()); });
  }
  if (batch.snapshots)
    save_quality_page(batch.plan, results, paths.emplace_back(batch.plan.folder / text("qc{}.html", suffix)));
  return paths;
}

}  // namespace voxscope
