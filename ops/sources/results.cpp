#include "ops/sources/results.h"

#include <algorithm>
#include <cmath>

#include "core/data/axis_order.h"
#include "core/data/error.h"
#include "ops/sources/sources.h"

namespace voxscope {

ImageInfo other_quantity(ImageInfo input, DType dtype, Kind kind, const std::string& what) {
  input.dtype = dtype;
  input.set_kind(kind, "it is " + what);
  input.meaning = {};
  input.colour = false;
  input.inverted = false;
  input.nifti.intent_code = 0;
  input.nifti.intent_parameters = {};
  return input;
}

ImageInfo with_mapped_values(const ImageInfo& input, DType dtype, const std::string& what,
                             const std::function<double(double, Index)>& map) {
  const Meaning& old = input.meaning;
  ImageInfo output = other_quantity(input, dtype, Kind::image, what);
  output.colour = input.colour;
  output.inverted = input.inverted;
  output.meaning = {.may_have_nan = is_floating(input.dtype) && old.may_have_nan, .gradients = old.gradients};
  for (Index channel = 0; channel < input.channels && !input.colour; ++channel)
    output.meaning.background.push_back(map(old.background_of(channel), channel));
  if (!old.padding || input.channels > 1) return output;
  const auto mapped = [&](double value) { return cast_value(map(value, 0), dtype); };
  const auto [low, high] = std::minmax({mapped(old.padding->low), mapped(old.padding->high)});
  const Padding padding{mapped(old.padding->value), low, high};
  // Padding that was clipped together with data can no longer be told from it.
  const bool is_lowest = old.padding->value <= old.background_of(0);
  if (!padding.covers(mapped(is_lowest ? old.padding->high + 1 : old.padding->low - 1)))
    output.meaning.padding = padding;
  return output;
}

SourcePtr mapped_values(const SourcePtr& input, const ImageInfo& output, ValueFunction change) {
  const Meaning& meaning = input->info().meaning;
  if (!meaning.padding || output.meaning.padding) return pointwise_source(input, output, std::move(change));
  return pointwise_source(input, output,
                          [meaning, change = std::move(change)](std::span<double> values, Index channel) {
                            replace_padding(values, *meaning.padding, meaning.background_of(channel));
                            change(values, channel);
                          });
}

SourcePtr on_grid_of(const ImageInfo& input, const SourcePtr& other, const std::string& other_name) {
  const ImageInfo& info = other->info();
  if (const std::optional<AxisOrder> order = order_onto(info, input)) return reordered(other, *order);
  const std::string remedy =
      info.has_spacing == input.has_spacing || info.size != input.size
          ? "put it on the input's grid first, with resample " + option("like")
          : "only one of them has a geometry, so give it to the other with convert " + option("geometry");
  if (info.size != input.size) {
    fail(ErrorCode::bad_argument, "{} has {} voxels and the input {}; {}", other_name,
         describe_size(info.size), describe_size(input.size), remedy);
  }
  fail(ErrorCode::bad_argument, "the voxels of {} lie up to {:.3g} mm from the input's; {}", other_name,
       largest_shift(input.geometry, info.geometry, to_vec3(input.size)), remedy);
}

Numbers chosen_fills(const Settings& settings, const ImageInfo& input, DType dtype) {
  if (settings.value("fill") == Value{"auto"}) {
    Numbers fills = input.meaning.background.empty() ? Numbers{0} : input.meaning.background;
    for (double& fill : fills) fill = cast_value(fill, dtype);
    return fills;
  }
  const double fill = settings.number("fill");
  const double stored = cast_value(fill, dtype);
  if (is_floating(dtype) ? std::abs(stored - fill) > 0.01 * std::abs(fill) + 1e-4 : stored != fill) {
    fail(ErrorCode::bad_argument, "fill is {}, which {} cannot hold; use another value or dtype", fill,
         name(dtype));
  }
  return {fill};
}

std::string describe_fill(const Settings& settings, const ImageInfo& input, const Numbers& fills) {
  std::string value = std::isnan(fills[0]) ? "NaN" : join(fills, ", ");
  if (settings.value("fill") != Value{"auto"}) return value;
  const bool air = input.meaning.unit == "HU" && fills[0] < -900;
  return text("{} ({})", air ? "air" : "the background", value);
}

// Tensors along the voxel axes would have to turn with them, and those along the patient's must not.
void check_tensors(const ImageInfo& before, const ImageInfo& after) {
  if (!before.meaning.is_tensor() || before.meaning.basis) return;
  for (int axis = 0; axis < 3; ++axis) {
    if (length(normalized(before.geometry.axes[axis]) - normalized(after.geometry.axes[axis])) < 1e-3)
      continue;
    fail(ErrorCode::bad_argument,
         "the new grid is turned or flipped, and the file does not say whether its tensors lie along the "
         "voxel "
         "axes or the patient's; resample the diffusion series instead, or use {} to leave each "
         "tensor's numbers as they are",
         option("kind", "image"));
  }
}

Parameter fill_parameter(const std::string& where) {
  return {.name = "fill",
          .label = "Fill",
          .help = "The value " + where + ": a number, nan, or auto for the background, such as air in a CT.",
          .default_value = "auto",
          .choices = {"auto"},
          .range = {.takes_nan = true},
          .is_level = true};
}

std::pair<double, double> chosen_range(const Settings& settings, const std::string& name) {
  const Numbers& ends = settings.numbers(name);
  if (ends.size() != 2 || ends[0] >= ends[1])
    fail(ErrorCode::bad_argument, "{} is {}; use two numbers, the lower first, such as -175,250", name,
         describe(Value{ends}));
  return {ends[0], ends[1]};
}

bool lists_axis(const Settings& settings, const std::string& name, int axis) {
  return settings.has(name) && std::ssize(settings.numbers(name)) > std::max(1, axis);
}

Index3 size_from(const Settings& settings, const ImageInfo& input) {
  Vec3 size = settings.per_axis("size");
  for (int axis = 0; axis < 3; ++axis) {
    if (input.size[axis] == 1 && !lists_axis(settings, "size", axis)) size[axis] = 1;
  }
  return result_size(size);
}

std::function<Value(const ImageInfo&)> scaled_size(double factor) {
  return [factor](const ImageInfo& input) {
    Numbers size;
    for (const double extent : to_vec3(input.size))
      size.push_back(extent == 1 ? 1 : std::ceil(extent * factor));
    return size;
  };
}

ImageInfo regridded(ImageInfo input, const Index3& size, const Settings& settings, bool blends) {
  input.size = size;
  input.dtype = chosen_dtype(settings, input.dtype, blends ? blended_dtype(input.dtype) : input.dtype);
  if (blends && input.kind == Kind::labels) {
    input.set_kind(Kind::image, "its labels were blended");
    input.meaning.segments.clear();
    input.meaning.palette.clear();
  }
  require_room_for(input);
  return input;
}

void spare_labels(const std::string& blending, Settings& settings, const ImageInfo& input) {
  if (settings.choice("mode") == blending && certain_kind(input) == Kind::labels)
    settings.values["mode"] = "auto";
}

std::string method_for(const ImageInfo& input, const std::string& method, bool blends) {
  if (input.kind != Kind::labels) return method;
  return method + (blends ? ", which blends the labels" : ", so labels stay labels");
}

SourcePtr with_nan_for_padding(const SourcePtr& input) {
  ImageInfo info = input->info();
  info.dtype = float_holding(info.dtype);
  const std::optional<Padding> padding = std::exchange(info.meaning.padding, {});
  if (!padding) return cast_source(input, info.dtype);
  info.meaning.may_have_nan = true;
  return pointwise_source(input, info,
                          [=](std::span<double> values, Index) { replace_padding(values, *padding, NAN); });
}

void refuse_labels(const ImageInfo& input, const std::string& verb) {
  if (certain_kind(input) == Kind::labels)
    fail(ErrorCode::bad_argument,
         "the input holds labels, because {}, and labels cannot be {}; use {} to take them as numbers",
         input.kind_reason, verb, option("kind", "image"));
}

void refuse_declared_labels(const ImageInfo& input) {
  if (input.kind == Kind::labels && input.kind_declared)
    fail(ErrorCode::bad_argument,
         "the input holds labels, because {}, and labels have no scale; use {} to change their numbers",
         input.kind_reason, option("kind", "image"));
}

}  // namespace voxscope
