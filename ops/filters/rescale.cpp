#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/pipeline/filter_spec.h"
#include "ops/measure/statistics.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

std::pair<double, double> source_range(const Source& input, const Settings& settings,
                                       const Context& context) {
  if (settings.has("from")) return chosen_range(settings, "from");
  const Statistics all = measure(input, {}, context);
  return all.moments.count == 0 ? std::pair(0.0, 1.0)
                                : std::pair(all.min, all.max > all.min ? all.max : INFINITY);
}

Numbers target_range(const Settings& settings, DType dtype) {
  if (!settings.has("to")) return {0, is_floating(dtype) ? 1 : cast_value(1e300, dtype)};
  if (settings.numbers("to").size() == 2) return settings.numbers("to");
  fail(ErrorCode::bad_argument, "to is {}; use two numbers, such as 0,255", describe(settings.value("to")));
}

Outcome rescale(const SourcePtr& input, const Settings& settings, const Context& context) {
  const ImageInfo& before = input->info();
  refuse_declared_labels(before);
  const DType dtype = chosen_dtype(settings, before.dtype, blended_dtype(before.dtype));
  const auto [low, high] = source_range(*input, settings, context);
  const Numbers to = target_range(settings, dtype);
  const auto map = [=, clips = settings.flag("clip"), first = to[0], last = to[1]](double value, Index) {
    return first + ((clips ? std::clamp(value, low, high) : value) - low) / (high - low) * (last - first);
  };
  const auto change = [map](std::span<double> values, Index channel) {
    for (double& value : values) value = map(value, channel);
  };
  return {mapped_values(input, with_mapped_values(before, dtype, "a rescaled image", map), change),
          text("{:.6g} to {:.6g} becomes {:.6g} to {:.6g}", low, high, to[0], to[1])};
}

}  // namespace

FilterSpec rescale_filter() {
  return {
      .id = "rescale",
      .title = "Rescale",
      .summary = "Map one range of values onto another, such as a window onto 8 bits",
      .other_names = "window, level, contrast, 8 bit",
      .description =
          "A PNG or JPEG output gets uint8 unless a type is asked for. In a pipeline, a label map passes "
          "through unchanged.",
      .rescales = true,
      .picture_dtype = "uint8",
      .input_use =
          [](const Settings& settings) {
            return settings.has("from") ? InputUse::once : InputUse::repeatedly;
          },
      .parameters = {{.name = "from",
                      .label = "From",
                      .help = "The low and the high value. Without it, the image's own.",
                      .type = ParameterType::list,
                      .is_level = true},
                     {.name = "to",
                      .label = "To",
                      .help =
                          "What they become. Without it, 0 and 1, or 0 and an integer type's largest value.",
                      .type = ParameterType::list},
                     {.name = "clip",
                      .label = "Clip",
                      .help = "Hold values beyond the range at its ends.",
                      .type = ParameterType::flag,
                      .default_value = true},
                     dtype_parameter("float32 (float64 stays)")},
      .examples = {{"slice.dcm slice.png --from -160,240", "a soft-tissue window, as a picture"},
                   {"t1.nii.gz t1_unit.nii.gz", "the whole range onto 0 to 1"}},
      .apply = rescale};
}

}  // namespace voxscope
