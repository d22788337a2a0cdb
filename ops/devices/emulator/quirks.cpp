#include "ops/devices/emulator/quirks.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "ops/devices/emulator/machine.h"

namespace voxscope::emulator {
namespace {

using Scales = std::vector<double>;

bool is_chip(std::string_view prefix) {
  return std::string_view(chip_name()).starts_with(prefix);
}

bool is_950() {
  return is_chip("Ascend950") || is_chip("Ascend350");
}

bool is_a2() {
  return is_chip("Ascend910_93") || (is_chip("Ascend910B") && std::string_view(chip_name()) != "Ascend910B");
}

// One that is not above 0 unsets them all.
Scales all_or_none(const Scales& scales) {
  return std::ranges::all_of(scales, [](double scale) { return scale > 0 && std::isfinite(scale); })
             ? scales
             : Scales{};
}

Scales of_nearest_2d(const Upsample& call, Scales scales) {
  if (!is_a2() && !is_chip("Ascend310P")) return {};
  const Shape from = channels_first(call.self.shape(), call.layouts.input);
  const Shape& to = *call.output_size;
  for (std::size_t axis = 0; axis < scales.size(); ++axis) {
    const bool from_sizes =
        to[axis] == from[axis + 2] || (to[axis] == 2 * from[axis + 2] && to[0] + to[1] <= 128);
    scales[axis] = from_sizes ? 0 : std::round(scales[axis] * 1e6) / 1e6;
  }
  return scales;
}

std::map<std::string, bool>& plans() {
  static auto* const inverted = new std::map<std::string, bool>;
  return *inverted;
}

}  // namespace

Scales scales_followed(const Upsample& call, const std::string& operation) {
  Scales scales = all_or_none(call.scales);
  if (operation == "UpsampleBilinear2d") {
    if (std::ranges::min(call.scales) < 0)
      refuse(ACLNN_ERR_PARAM_INVALID, "UpsampleBilinear2d takes no negative scale");
    return is_a2() || is_950() ? scales : Scales{};
  }
  if (!is_950()) return operation == "UpsampleNearest2dV2" ? of_nearest_2d(call, scales) : scales;
  // The 950 rounds the scale to float before it divides.
  for (double& scale : scales) {
    if (call.mode != UpsampleMode::linear) scale = 1 / static_cast<double>(1.0F / static_cast<float>(scale));
  }
  return scales;
}

Scales scales_followed(const UpsampleBackward& call, const std::string& operation) {
  if (operation != "UpsampleNearest2dBackward" || is_950()) return all_or_none(call.scales);
  // Of the A2's two kernels, the one for small planes takes no scales.
  const Shape& input = *call.input_size;
  const Shape& output = *call.output_size;
  const auto is_large = [&](Index height, Index width) {
    return height >= 8 && width >= 16 && input[1] <= 6 * height * width;
  };
  return is_a2() && is_large(input[2], input[3]) && is_large(output[0], output[1]) ? all_or_none(call.scales)
                                                                                   : Scales{};
}

IsInTensorScalar as_first_planned(IsInTensorScalar call) {
  validate(call);
  const std::string key =
      text("{} {} {} {} {}", name(call.element.dtype()), describe(call.element.shape()),
           describe(call.element.strides()), name(call.test_element->dtype), describe(*call.test_element));
  call.invert = plans().try_emplace(key, call.invert).first->second;
  return call;
}

void forget_plans() {
  plans().clear();
}

}  // namespace voxscope::emulator
