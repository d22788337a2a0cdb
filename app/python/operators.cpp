#include "app/library/operators.h"
#include "app/library/run.h"

#include "app/python/engine.h"

namespace voxscope::python {
namespace {

std::vector<Tensor> call(const std::string& name, const std::vector<Tensor>& inputs, const Keywords& keywords,
                         const std::string& device) {
  const OperatorSpec& spec = operator_named(name);
  OperatorValues values;
  for (const auto& [keyword, given] : keywords) {
    const OperatorParameter* parameter = spec.parameter(from_keyword(keyword));
    const auto* words = std::get_if<std::vector<std::string>>(&given);
    const bool is_on = words == nullptr && std::holds_alternative<bool>(given) && std::get<bool>(given);
    if (parameter == nullptr || parameter->type == OperatorType::flag) {
      // `complete` refuses what is no flag.
      values[from_keyword(keyword)] = words == nullptr ? OperatorValue{is_on} : OperatorValue{std::string()};
    } else if (words == nullptr) {
      values[parameter->name] = parse_value(*parameter, is_on ? "true" : "false");
    } else if (!words->empty()) {
      values[parameter->name] = parse_value(*parameter, join(*words, ","));
    }
  }
  const Device asked = device_named(device);
  const OperatorResult result =
      released([&](const Context& context) { return run_operator(spec, inputs, values, asked, context); });
  if (!result.device_reason.empty()) warn({where_it_ran(name, result.device, result.device_reason)});
  return result.outputs;
}

}  // namespace

void bind_operators(nb::module_& module) {
  module.def("run_operator", call);
}

}  // namespace voxscope::python
