#include "app/library/scene/layer_results.h"

#include <algorithm>

#include "app/library/running/case_walk.h"
#include "core/data/axis_order.h"
#include "core/io/files/raw_voxels.h"
#include "ops/devices/devices.h"
#include "ops/sources/phantom.h"

namespace voxscope {
namespace {

// Keeps what a case does to one of its layers.
class Recorder {
 public:
  Recorder(const LayerCase& made, const Layer& layer) : made_(made), result_{layer} {}

  Outcome apply(const Step& step, std::optional<std::size_t> index,
                const std::function<Outcome(const SourcePtr&)>& set_up) {
    const bool owned = index && is_own(*index);
    if (index) next_ = *index + 1;
    if (!owned && !step.enabled) return {result_.image()};
    // A follower's own resample takes effect with the next move.
    if (step.enabled && step.filter->resamples) {
      for (const std::size_t position : std::exchange(put_off_, {}))
        result_.places[position] = result_.steps.size();
    }
    if (owned && !step.enabled && made_.subject.steps[*index].enabled && step.filter->resamples &&
        is_follower())
      put_off_.push_back(result_.places.size());
    if (owned) result_.places.push_back(result_.steps.size());
    result_.steps.push_back(step);
    return result_.outcomes.emplace_back(set_up(result_.image()));
  }

  void fail_with(const std::string& error) {
    result_.error = error;
    // The step may have been refused before it was set up.
    if (result_.steps.size() > result_.outcomes.size() || !is_at_own_step()) return;
    result_.places.push_back(result_.steps.size());
    result_.steps.push_back(made_.subject.steps[next_]);
  }

  /// Whether it stopped before any step of its leader.
  bool stopped_early() const {
    const std::size_t index = next_ - (result_.steps.size() > result_.outcomes.size() && next_ > 0 ? 1 : 0);
    return !std::ranges::contains(made_.owners | std::views::take(index + 1), made_.layers[0],
                                  &StepPlace::layer);
  }

  LayerResult& result() { return result_; }

 private:
  bool is_own(std::size_t index) const { return made_.owners[index].layer == result_.layer.id; }
  bool is_at_own_step() const { return next_ < made_.owners.size() && is_own(next_); }
  bool is_follower() const { return result_.layer.id != made_.layers[0]; }

  const LayerCase& made_;
  LayerResult result_;
  std::size_t next_ = 0;
  std::vector<std::size_t> put_off_;
};

void set_up_case(const Layers& layers, const Layer& leader, Device device, Evaluator& evaluator,
                 const Context& context, std::vector<LayerResult>& results) {
  const LayerCase made = case_of(layers, leader);
  std::vector<Recorder> recorders;
  for (std::size_t role = 0; role < made.origins.size(); ++role) {
    recorders.emplace_back(made, role < made.layers.size() ? *find_layer(layers, made.layers[role])
                                                           : Layer{.source = made.subject.roles[role].image});
  }
  CaseWalk walk(made.subject, evaluator, context,
                [&](std::size_t role, Step step, std::optional<std::size_t> index) {
                  step.device = device;
                  return recorders[role].apply(step, index, [&](const SourcePtr& input) {
                    Step unmeasured = step;
                    unmeasured.enabled &= !measures(step);
                    return evaluator.apply(unmeasured, input, context);
                  });
                });
  for (std::size_t role = 0; role < made.layers.size(); ++role) {
    Recorder& recorder = recorders[role];
    try {
      recorder.result().notices = walk.finish(role);
    } catch (const Error& error) {
      context.check_stop();
      const bool is_leaders = role > 0 && !recorders[0].result().error.empty() && !recorder.stopped_early();
      recorder.fail_with(is_leaders ? "it follows " + leader.name() + ", which has no result" : error.what());
    }
    results[find_layer(layers, made.layers[role]) - layers.data()] = recorder.result();
  }
}

}  // namespace

Pipeline starting_steps(const ImageInfo& scan) {
  const FilterSpec* resample = &filter_named("resample");
  return {{resample, suggested_settings(*resample, scan)}};
}

std::shared_ptr<Evaluator> make_evaluator(const Context& context) {
  return std::make_shared<Evaluator>(region_cache_bytes(context), on_device);
}

SourcePtr make_phantom(const Context& context) {
  return computed_once(head_phantom(), context);
}

bool is_drawn_on(const ImageInfo& labels, const ImageInfo& scan) {
  return scan.kind != Kind::labels && scan.has_spacing == labels.has_spacing && order_onto(labels, scan);
}

std::vector<LayerResult> set_up_layers(const Layers& layers, Device device, Evaluator& evaluator,
                                       const Context& context) {
  std::vector<LayerResult> results(layers.size());
  for (const Layer& layer : layers) {
    if (leader_of(layers, layer) == nullptr) set_up_case(layers, layer, device, evaluator, context, results);
  }
  return results;
}

}  // namespace voxscope
