// The filters, commands and operators as JSON, from which generate.py writes their functions.

#include <nlohmann/json.hpp>

#include "app/library/operators.h"
#include "app/python/engine.h"

namespace voxscope::python {
namespace {

Json default_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string> || std::same_as<T, Numbers>)
          return held;
        return {};
      },
      value);
}

Json specs_of(const std::vector<Parameter>& parameters) {
  constexpr std::array types{"flag",  "number",     "choice", "numbers", "numbers",
                             "image", "transforms", "text",   "words"};
  Json specs = Json::array();
  for (const Parameter& parameter : parameters) {
    specs.push_back({{"name", as_keyword(parameter.name)},
                     {"type", types.at(std::to_underlying(parameter.type))},
                     {"help", parameter.help},
                     {"heading", parameter.heading},
                     {"default", default_of(parameter.default_value)},
                     {"choices", parameter.choices},
                     {"whole", parameter.range.whole},
                     {"required", parameter.required},
                     {"positional", parameter.positional},
                     {"repeats", parameter.repeats},
                     {"takes_table", parameter.takes_table},
                     {"unit", parameter.unit},
                     {"per_axis", parameter.type == ParameterType::per_axis},
                     {"grid_only", parameter.grid_only}});
  }
  return specs;
}

Json spec_of(const FilterSpec& filter) {
  Json outputs = Json::object();
  for (const ExtraOutput& extra : filter.extra_outputs) outputs[extra.name] = extra.help;
  return {{"name", filter.id},
          {"role", std::array{"transform", "generate", "measure"}.at(std::to_underlying(filter.role))},
          {"summary", filter.summary},
          {"description", filter.description},
          {"parameters", specs_of(filter.parameters)},
          {"outputs", outputs}};
}

Json spec_of(const Command& command) {
  return {{"name", command.name}, {"summary", command.summary}, {"parameters", specs_of(command.parameters)}};
}

Json spec_of(const OperatorSpec& spec) {
  return {{"name", spec.name},
          {"summary", spec.summary},
          {"inputs", spec.inputs},
          {"outputs", spec.outputs},
          {"parameters", specs_of(spec.parameters)}};
}

}  // namespace

void bind_specs(nb::module_& module) {
  module.def("specs", [] {
    Json specs{{"device", specs_of({device_parameter()}).front()}};
    for (const FilterSpec& filter : all_filters()) specs["filters"].push_back(spec_of(filter));
    for (const Command& command : all_commands()) specs["commands"].push_back(spec_of(command));
    for (const OperatorSpec& spec : all_operators()) specs["operators"].push_back(spec_of(spec));
    return for_python(specs);
  });
}

}  // namespace voxscope::python
