#include "app/library/comparing/layer_findings.h"

#include "core/base/text.h"

namespace voxscope {

void record(const Comparison& comparison, TensorComparison& found) {
  found.match = comparison.match();
  found.at_fault = !found.match;
  found.verdict = verdict_of(comparison);
  found.shape = array_shape_of(comparison.reference);
  found.mismatches = comparison.mismatches;
  found.max_abs = comparison.metrics.max_abs;
  found.cosine = comparison.metrics.cosine;
  if (comparison.same_shape) found.relative_error = error_size_of(comparison).relative();
}

void record(const LayerError& layer, const Blame& blame, TensorComparison& found) {
  found.match = !blame.at_fault;
  found.at_fault = blame.at_fault;
  found.relative_error = layer.size.relative();
  found.inherited_error = blame.inherited;
  found.allowed_error = blame.allowed;
  // Between tensors in float32, the tolerance for a pair is wider already.
  found.noise = blame.allowed < 1e-4 ? 0 : blame.allowed;
  if (blame.bias) found.causes = {*blame.bias};
  if (found.match) found.mismatches = 0;
  if ((found.match && layer.passes_alone) || layer.size.non_finite_mismatches > 0 ||
      (layer.epsilon == 0 && !found.match))
    return;
  found.verdict =
      found.match  ? text("Match: rounding explains its relative error of {:.2g}.", found.relative_error)
      : found.relative_error <= blame.allowed ? "Mismatch: its errors have one sign, which rounding does not explain."
                   : text("Mismatch: its relative error is {:.2g}, and rounding explains at most {:.2g}.",
                          found.relative_error, blame.allowed);
}

void explain_fault(const TensorPair& pair, const std::vector<TensorPair>& inputs, const DumpOptions& options,
                   TensorComparison& found, const Context& context) {
  const auto [comparison, causes] =
      find_causes_in_noise(pair[0], pair[1], options.compare, found.noise, context);
  found.noise = comparison.options.noise;
  found.mismatches = comparison.mismatches;
  if (!causes.empty()) found.causes = causes;
  for (const auto& [ours, theirs] : inputs) {
    const BothIdentified both = identify_both({ours, theirs}, pair[0], pair[1], context);
    if (both.tells_them_apart()) found.computed = both;
    if (found.computed) break;
  }
  if (!found.computed) found.advice = advice_for(comparison, found.causes, true);
  if (options.with_pictures) found.pictures = pictures_of(pair, comparison, context);
}

TensorComparison judge_rerun(const LayerRerun& layer, const Context& context) {
  const auto error_of = [&](const TensorPair& pair, const Comparison& comparison) {
    LayerError error("", comparison, [pair] { return pair; });
    if (error.epsilon > 0) error.set_precision(layer.precision);
    return error;
  };
  TensorComparison found{layer.name};
  const Comparison comparison = compare(layer.pair[0], layer.pair[1], {.brief = true}, context);
  record(comparison, found);
  if (comparison.same_shape) {
    LayerError own = error_of(layer.pair, comparison);
    Growth growth;
    Blame blame = growth.judge(own, context);
    // A layer may be so sensitive that rounding anything inside it does as much.
    if (const TensorPair nudged{
            blame.at_fault ? layer.nudged(rounding_error(ulp_scale(layer.precision).epsilon)) : nullptr,
            layer.pair[1]};
        nudged[0] && nudged[0]->info().shape() == nudged[1]->info().shape()) {
      LayerError sensitivity = error_of(nudged, compare(nudged[0], nudged[1], {.brief = true}, context));
      sensitivity.profile(context);
      growth.accept(sensitivity);
      blame = growth.judge(own, context);
    }
    blame.inherited = 0;
    record(own, blame, found);
  }
  if (found.match) return found;
  std::vector<TensorPair> inputs;
  for (const SourcePtr& input : layer.inputs()) inputs.push_back({input, input});
  explain_fault(layer.pair, inputs, {}, found, context);
  return found;
}

}  // namespace voxscope
