// The engine of voxscope.testing.check.

#include <nanobind/stl/function.h>
#include <nanobind/stl/tuple.h>

#include "app/library/operators.h"
#include "app/python/engine.h"

namespace voxscope::python {
namespace {

// As it would be typed in Python: 3 and not 3.0 or "3".
nb::object keyword_value(const Parameter& parameter, const Value& value) {
  const auto number = [](double held, bool whole) {
    return whole ? nb::cast(static_cast<Index>(held)) : nb::cast(held);
  };
  if (const auto* flag = std::get_if<bool>(&value)) return nb::cast(*flag);
  if (const auto* one = std::get_if<double>(&value)) return number(*one, parameter.range.whole);
  if (const auto* word = std::get_if<std::string>(&value)) {
    const std::optional<double> scalar = parse_number(*word);
    return scalar ? number(*scalar, !word->contains('.')) : nb::cast(*word);
  }
  nb::list list;
  for (const double each : std::get<Numbers>(value)) list.append(number(each, parameter.range.whole));
  return list;
}

nb::dict keywords_of(const HardCase& hard, const std::string& name) {
  nb::dict keywords;
  for (const auto& [key, value] : hard.call.values)
    keywords[as_keyword(key).c_str()] =
        keyword_value(parameter_named(operator_named(name).parameters, key), value);
  return keywords;
}

// Each input's storage, shape, strides and offset, from which any library makes the same view on any device.
nb::list views_of(const HardCase& hard) {
  nb::list views;
  for (auto storage = hard.storages.begin(); const Tensor& input : hard.inputs) {
    views.append(nb::make_tuple(storage->reshape({storage->count()}), input.shape(), input.strides(),
                                (input.address() - storage->address()) / size_of(input.dtype())));
    ++storage;
  }
  return views;
}

using Reply = std::tuple<std::vector<Tensor>, std::string, bool>;
using Callback = std::function<Reply(HardCase)>;

KernelCall kernel_call(const Callback& callback) {
  if (!callback) return {};
  return [&callback](const HardCase& hard) { return std::make_from_tuple<KernelReply>(callback(hard)); };
}

nb::tuple run_check(const std::string& name, const Callback& kernel, const Callback& reference,
                    const std::vector<Tensor>& examples, const Words& dtypes, bool takes_bfloat16, Index seed,
                    const std::string& only) {
  const KernelCheck check{
      name, kernel_call(kernel), kernel_call(reference), examples, dtypes, takes_bfloat16, seed, only};
  const KernelFinding found = released([&](const Context& context) { return check_kernel(check, context); });
  return nb::make_tuple(found.passed, found.skipped, found.failure, for_python(std::string_view(found.text)));
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<HardCase>(module, "HardCase")
      .def_prop_ro("choices", [](const HardCase& hard) { return describe(hard.choices); })
      .def("views", views_of)
      .def("keywords", keywords_of);
  module.def("check_kernel", run_check, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg());
}

}  // namespace voxscope::python
