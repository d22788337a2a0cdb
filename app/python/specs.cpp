// The filters and operators as JSON, from which generate.py writes their functions.

#include <nlohmann/json.hpp>

#include "app/python/engine.h"
#include "ops/filters/filters.h"
#include "ops/operators/operator_spec.h"

namespace voxscope::python {
namespace {

template <class... Types>
Json default_of(const std::variant<Types...>& value) {
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string> || std::same_as<T, Numbers>)
          return held;
        return std::same_as<T, Shape> ? Json::array() : Json();
      },
      value);
}

Json spec_of(const FilterSpec& filter) {
  constexpr std::array types{"flag", "number", "choice", "numbers", "numbers", "image", "transforms", "text"};
  Json parameters = Json::array();
  for (const Parameter& parameter : filter.parameters) {
    parameters.push_back({{"name", as_keyword(parameter.name)},
                          {"type", types.at(std::to_underlying(parameter.type))},
                          {"help", parameter.help},
                          {"default", default_of(parameter.default_value)},
                          {"choices", parameter.choices},
                          {"positional", parameter.positional},
                          {"grid_only", parameter.grid_only}});
  }
  Json outputs = Json::object();
  for (const ExtraOutput& extra : filter.extra_outputs) outputs[extra.name] = extra.help;
  return {{"name", filter.id},
          {"role", std::array{"transform", "generate", "measure"}.at(std::to_underlying(filter.role))},
          {"summary", filter.summary},
          {"description", filter.description},
          {"parameters", parameters},
          {"outputs", outputs}};
}

Json spec_of(const OperatorSpec& spec) {
  constexpr std::array types{"flag", "integer", "numbers", "numbers", "scalar", "choice"};
  Json parameters = Json::array();
  for (const OperatorParameter& parameter : spec.parameters) {
    parameters.push_back({{"name", as_keyword(parameter.name)},
                          {"type", types.at(std::to_underlying(parameter.type))},
                          {"help", parameter.help},
                          {"default", default_of(parameter.default_value)},
                          {"choices", parameter.choices}});
  }
  return {{"name", spec.name},
          {"summary", spec.summary},
          {"inputs", spec.inputs},
          {"outputs", spec.outputs},
          {"parameters", parameters}};
}

}  // namespace

void bind_specs(nb::module_& module) {
  module.def("specs", [] {
    Json specs;
    for (const FilterSpec& filter : all_filters()) specs["filters"].push_back(spec_of(filter));
    for (const OperatorSpec& spec : all_operators()) specs["operators"].push_back(spec_of(spec));
    return for_python(specs);
  });
}

}  // namespace voxscope::python
