#include "app/library/scene/layer_methods.h"

#include <algorithm>

#include "core/base/text.h"
#include "ops/contract/kernel.h"

namespace voxscope {

std::optional<std::size_t> resampling_step(const Pipeline& steps) {
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (steps[i].enabled && steps[i].filter->resamples) return i;
  }
  return std::nullopt;
}

std::string method_title(const std::string& method) {
  return method == bspline_kernel.name ? "B-spline" : uppercase(method.substr(0, 1)) + method.substr(1);
}

std::string method_in_use(const LayerResult& result, std::size_t step) {
  const Settings settings = complete(*result.steps[step].filter, result.steps[step].settings);
  if (settings.choice("method") != "auto") return settings.choice("method");
  return result.input_of(step)->info().kind == Kind::labels ? settings.choice("label-method")
                                                            : std::string(linear_kernel.name);
}

void set_method(Layers& layers, LayerId id, const std::string& method, Kind kind) {
  Layer* owner = &*std::ranges::find(layers, id, &Layer::id);
  if (!resampling_step(owner->steps)) {
    const auto leader = std::ranges::find(layers, owner->follows, &Layer::id);
    if (kind == Kind::labels && leader != layers.end() && resampling_step(leader->steps)) {
      owner = &*leader;
    } else {
      owner->steps.insert_range(owner->steps.begin(), starting_steps(owner->source->info()));
    }
  }
  Settings& settings = owner->steps[*resampling_step(owner->steps)].settings;
  if (settings.words("method") == "vote" || settings.words("method") == "shape")
    settings.values["method"] = "auto";
  settings.values[kind == Kind::labels ? "label-method" : "method"] = method;
}

}  // namespace voxscope
