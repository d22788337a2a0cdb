#include "widgets/scene/methods.h"

#include <algorithm>

#include "core/base/text.h"
#include "ops/contract/kernel.h"
#include "widgets/scene/view_plane.h"

namespace voxscope {

std::optional<std::size_t> resampling_step(const Pipeline& steps) {
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (steps[i].enabled && steps[i].filter->resamples) return i;
  }
  return std::nullopt;
}

std::vector<std::string> methods_for(Kind kind) {
  std::vector<std::string> names;
  for (const Kernel* kernel : all_kernels()) {
    if (kernel->use != (kind == Kind::labels ? KernelUse::blend : KernelUse::vote))
      names.emplace_back(kernel->name);
  }
  return names;
}

std::string method_title(const std::string& method) {
  return method == bspline_kernel.name ? "B-spline" : uppercase(method.substr(0, 1)) + method.substr(1);
}

std::string method_in_use(const LayerResult& result, std::size_t step) {
  const Settings& settings = result.steps[step].settings;
  if (settings.has("method") && settings.choice("method") != "auto") return settings.choice("method");
  return std::string(
      (result.input_of(step)->info().kind == Kind::labels ? nearest_kernel : linear_kernel).name);
}

void set_method(Layer& layer, const std::string& method) {
  if (layer.follows != no_layer) {
    layer.follow_method = method;
  } else if (const std::optional<std::size_t> step = resampling_step(layer.steps)) {
    layer.steps[*step].settings.values["method"] = method;
  }
}

Numbers round_trip_scale(const ImageInfo& input, const ImageInfo& output) {
  Numbers scale;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3& step = input.geometry.axes[axis];
    const double ratio = length(step) / length(voxel_step(output.geometry, step));
    scale.push_back(input.size[axis] > 1 ? *parse_number(text("{:.3g}", std::min(ratio, 1 / ratio))) : 1);
  }
  // A grid that is only turned or shifted.
  return std::ranges::min(scale) > 0.99 ? Numbers{0.5} : scale;
}

}  // namespace voxscope
