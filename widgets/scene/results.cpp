#include "widgets/scene/results.h"

#include "core/data/error.h"
#include "ops/filters/filters.h"
#include "ops/filters/following.h"

namespace voxscope {
namespace {

void set_up_remaining_steps(LayerResult& result, Device device, Evaluator& evaluator,
                            const Context& context) {
  for (Step& step : result.steps) step.device = device;
  while (result.error.empty() && result.outcomes.size() < result.steps.size()) {
    Step step = result.steps[result.outcomes.size()];
    step.enabled &= step.filter->role != FilterRole::measure;
    try {
      result.outcomes.push_back(evaluator.apply(step, result.image(), context));
    } catch (const Error& error) {
      context.check_stop();
      result.error = error.what();
    }
  }
}

Pipeline steps_following(const LayerResult& leader, const Layer& follower) {
  std::vector<StepGrid> made;
  for (const Outcome& outcome : leader.outcomes) made.push_back({outcome.image, outcome.has_fill});
  return following_steps(leader.layer.source, leader.steps, made, follower.source->info().kind,
                         follower.steps, follower.follow_method);
}

}  // namespace

Pipeline starting_steps(const ImageInfo& scan) {
  const FilterSpec* resample = &filter_named("resample");
  return {{resample, suggested_settings(*resample, scan)}};
}

std::vector<LayerResult> set_up_layers(const Layers& layers, Device device, Evaluator& evaluator,
                                       const Context& context) {
  std::vector<LayerResult> results;
  for (const Layer& layer : layers) {
    set_up_remaining_steps(results.emplace_back(layer, layer.steps), device, evaluator, context);
  }
  for (LayerResult& result : results) {
    const Layer* leader = leader_of(layers, result.layer);
    if (leader == nullptr) continue;
    const LayerResult& leading = results[leader - layers.data()];
    result.steps = steps_following(leading, result.layer);
    if (result.error.empty() && !leading.error.empty())
      result.error = "it follows " + leader->name() + ", which has no result";
    set_up_remaining_steps(result, device, evaluator, context);
  }
  return results;
}

}  // namespace voxscope
