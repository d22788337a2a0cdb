// The judge of voxscope.torch.check.

#include <nanobind/stl/function.h>

#include <nlohmann/json.hpp>

#include "app/library/comparing/comparing.h"
#include "app/library/open.h"
#include "app/python/engine.h"

namespace voxscope::python {
namespace {

SourcePtr source_of(const Tensor& tensor) {
  return array_image(tensor, "", true).source;
}

TensorComparison judge_layer(const std::string& name, const Tensor& result, const Tensor& reference,
                             const std::string& precision,
                             const std::function<std::optional<Tensor>(double)>& nudged,
                             const std::function<std::vector<Tensor>()>& inputs) {
  const LayerRerun layer{
      name,
      {source_of(result), source_of(reference)},
      dtype_named(precision).value(),
      [&](double error) { return nudged(error).transform(source_of).value_or(nullptr); },
      [&] { return std::vector(std::from_range, inputs() | std::views::transform(source_of)); }};
  return released([&](const Context& context) { return judge_rerun(layer, context); });
}

nb::tuple sum_up(std::vector<TensorComparison> layers,
                 std::vector<std::pair<std::string, std::string>> skipped) {
  const DumpComparison found{
      .tensors = std::move(layers), .is_isolated = true, .skipped = std::move(skipped)};
  return nb::make_tuple(for_python(to_json(found)), for_python(std::string_view(to_text(found))),
                        found.match());
}

}  // namespace

void bind_networks(nb::module_& module) {
  nb::class_<TensorComparison>(module, "LayerFinding").def_ro("match", &TensorComparison::match);
  module.def("judge_layer", judge_layer);
  module.def("sum_up_layers", sum_up);
}

}  // namespace voxscope::python
