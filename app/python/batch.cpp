#include <nanobind/stl/tuple.h>

#include <nlohmann/json.hpp>

#include "app/python/engine.h"

namespace voxscope::python {
namespace {

/// A CaseResult that pickles.
using Ending = std::tuple<int, double, std::string, std::string>;

Ending ending_of(const CaseResult& result) {
  return {std::to_underlying(result.status), result.seconds, result.error, result.made_from};
}

Batch planned(const Keywords& keywords) {
  Command command = command_named("batch");
  command.parameters.push_back(device_parameter());
  const Settings given = settings_from(command.parameters, keywords);
  Batch batch = released([&](const Context& context) { return Batch(batch_request(given), context); });
  warn(batch.notices());
  return batch;
}

nb::str finish(const Batch& batch, const std::vector<Ending>& endings) {
  std::vector<CaseResult> results;
  for (const auto& [status, seconds, error, made_from] : endings)
    results.push_back({static_cast<CaseStatus>(status), seconds, error, made_from});
  return for_python(released([&](const Context& context) {
    batch.finish(results, context);
    return batch.rows(results);
  }));
}

}  // namespace

void bind_batch(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def_prop_ro("count", &Batch::size)
      .def("run_case",
           [](const Batch& batch, std::size_t index) {
             return released(
                 [&](const Context& context) { return ending_of(batch.run_case(index, context)); });
           })
      .def("run",
           [](const Batch& batch) {
             return released([&](const Context& context) {
               return batch.run({}, context) | std::views::transform(ending_of) |
                      std::ranges::to<std::vector>();
             });
           })
      .def("finish", finish);
  module.attr("failed") = std::to_underlying(CaseStatus::failed);
  module.def("planned", planned);
}

}  // namespace voxscope::python
