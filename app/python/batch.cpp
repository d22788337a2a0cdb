#include "app/library/batch.h"

#include <nlohmann/json.hpp>

#include "app/library/batch_summary.h"
#include "app/library/text_files.h"
#include "app/python/engine.h"

namespace voxscope::python {
namespace {

namespace fs = std::filesystem;

/// A CaseResult that pickles: its status, and then its seconds and its error or what it was made from.
using Ending = std::pair<int, std::pair<double, std::string>>;

Ending ending_of(const CaseResult& result) {
  return {std::to_underlying(result.status),
          {result.seconds, result.status == CaseStatus::failed ? result.error : result.made_from}};
}

// `inputs` is a table of cases, or else files.
Batch planned(const BatchLayout& layout, const fs::path& pipeline,
              const std::variant<std::string, std::vector<std::string>>& inputs, const Keywords& reading,
              const std::map<std::string, Keywords>& kinds, const std::string& device) {
  Batch batch{.recipe = load_recipe(pipeline)};
  for (Step& step : batch.recipe.steps) step.device = device_named(device);
  batch.reading = reading_from(reading, batch.recipe.reading());
  for (const auto& [role, kind] : kinds) batch.kinds[role] = *reading_from(kind).kind;
  batch.plan = released([&](const Context& context) {
    const auto* table = std::get_if<std::string>(&inputs);
    return table != nullptr ? plan_cases(*table, layout) : plan_files(std::get<1>(inputs), layout, context);
  });
  batch.plan.files.reads(pipeline);
  return batch;
}

nb::str finish(const Batch& batch, const std::vector<Ending>& endings) {
  std::vector<CaseResult> results;
  for (const auto& [status, rest] : endings)
    results.push_back({static_cast<CaseStatus>(status), rest.first,
                       status == std::to_underlying(CaseStatus::failed) ? rest.second : "", rest.second});
  return for_python(released([&](const Context&) {
    save_cohort_files(batch, results);
    return summary_json(batch.plan, results);
  }));
}

}  // namespace

void bind_batch(nb::module_& module) {
  nb::class_<BatchLayout>(module, "BatchLayout")
      .def(nb::init<fs::path, std::string, bool, std::map<std::string, std::string>>());
  nb::class_<Batch>(module, "Batch")
      .def("prepare",
           [](Batch& batch, bool force, bool snapshots) {
             batch.overwrite = force ? Overwrite::allow : Overwrite::refuse;
             batch.snapshots = snapshots;
             warn(released([&](const Context& context) { return prepare(batch, context); }));
           })
      .def_prop_ro("count", [](const Batch& batch) { return batch.plan.cases.size(); })
      .def("run_case",
           [](const Batch& batch, std::size_t index) {
             return released([&](const Context& context) {
               return ending_of(run_case(batch, batch.plan.cases.at(index), context));
             });
           })
      .def("run",
           [](const Batch& batch) {
             return released([&](const Context& context) {
               return run_batch(batch, {}, context) | std::views::transform(ending_of) |
                      std::ranges::to<std::vector>();
             });
           })
      .def("finish", finish);
  module.attr("failed") = std::to_underlying(CaseStatus::failed);
  module.def("planned", planned);
}

}  // namespace voxscope::python
