#include "app/library/run.h"

#include <nlohmann/json.hpp>

#include "app/library/case.h"

namespace voxscope {

Step make_step(std::string_view filter, const std::map<std::string, std::string>& typed) {
  const FilterSpec& spec = filter_named(filter);
  std::map<std::string, Words> words;
  for (const auto& [name, value] : typed) words[name] = {value};
  return {&spec, complete(spec, parse_settings(spec.parameters, words))};
}

Step direct_step(const FilterSpec& filter, const Settings& given, Device device) {
  return {.filter = &filter,
          .settings = complete(filter, given),
          .device = device,
          .is_direct = !given.has("label-method")};
}

Table joined_tables(const Pipeline& steps, const std::vector<Table>& tables) {
  if (tables.size() == 1) return tables[0];
  Table all{.columns = {"labels"}};
  for (const Table& table : tables) {
    // A column that only some have keeps its place after its neighbour.
    for (auto after = all.columns.begin(); const std::string& column : table.columns) {
      const auto found = std::ranges::find(all.columns, column);
      after = found != all.columns.end() ? found : all.columns.insert(after + 1, column);
    }
  }
  for (const auto& [step, table] : std::views::zip(steps, tables)) {
    for (const std::vector<Cell>& own : table.rows) {
      std::vector<Cell>& row = all.rows.emplace_back(all.columns.size());
      row[0] = step.settings.words("labels");
      for (const auto& [column, cell] : std::views::zip(table.columns, own))
        row[std::ranges::find(all.columns, column) - all.columns.begin()] = cell;
    }
  }
  return all;
}

JobResult run(const Job& job, const Context& context) {
  return run(Case{{{first_role, job.input}}, job.steps}, first_role,
             {job.output, job.overwrite, job.report_wanted, job.dicom}, context);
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
  json.update(to_json(result.notices));
  return json;
}

Notices ran_on_cpu(const std::string& what, const std::string& device_reason) {
  if (device_reason.empty()) return {};
  return {{NoticeCode::ran_on_cpu, text("{} ran on the CPU, because {}", what, device_reason)}};
}

Notices ran_on_cpu(const JobResult& result) {
  Notices notices;
  for (const StepResult& step : result.steps)
    notices.append_range(ran_on_cpu(step.filter, step.device_reason));
  return notices;
}

}  // namespace voxscope
