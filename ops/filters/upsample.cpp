// The upsample filter and its backward pass, which share their parameters and their grid.

#include "ops/filters/upsample.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "ops/resample/catalogue.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// A forward call's maps, and where it puts output j: at input index first + j * step.
struct Forward {
  AxisMaps maps;
  Vec3 first{};
  Vec3 step{1, 1, 1};
};

std::string mode_name(const Settings& settings, const ImageInfo& input) {
  const std::string& asked = settings.choice("mode");
  if (asked != "auto") return asked;
  return certain_kind(input) == Kind::labels ? "nearest-exact" : "linear";
}

UpsampleMode mode_of(const Settings& settings, const ImageInfo& input) {
  const std::string mode = mode_name(settings, input);
  if (mode == "linear") return UpsampleMode::linear;
  if (settings.flag("align-corners")) {
    fail(ErrorCode::bad_argument, "align-corners goes only with mode linear, and the mode{} is {}",
         settings.choice("mode") == "auto" ? " for a label map" : "", mode);
  }
  return mode == "nearest" ? UpsampleMode::nearest : UpsampleMode::nearest_exact;
}

std::string method_of(const Settings& settings, const ImageInfo& input) {
  return mode_name(settings, input) + (settings.flag("align-corners") ? " with aligned corners" : "");
}

// Returns the first position and the step.
std::pair<double, double> grid_of(const UpsampleAxis& axis, const AxisMap& map) {
  const auto inputs = static_cast<double>(axis.input_size);
  const auto outputs = static_cast<double>(axis.output_size);
  if (axis.mode == UpsampleMode::linear && inputs == outputs) return {0, 1};
  if (axis.align_corners && inputs > 1) return {0, outputs > 1 ? (inputs - 1) / (outputs - 1) : inputs};
  const double step = axis.scale > 0 ? 1 / axis.scale : inputs / outputs;
  if (axis.mode != UpsampleMode::nearest) return {(step - 1) / 2, step};
  // Plain nearest rounds down by an amount that depends on the ratio, so the grid is centred on the voxels
  // that it really reads.
  double sources = 0;
  for (Index output = 0; output < axis.output_size; ++output) {
    sources += static_cast<double>(map.taps(output).begin);
  }
  return {sources / outputs - (outputs - 1) / 2 * step, step};
}

double scale_of(const Settings& settings, const ImageInfo& input, int axis) {
  if (!settings.has("scale")) return 0;
  return input.size[axis] == 1 ? 1 : settings.per_axis("scale")[axis];
}

Forward forward_call(const Settings& settings, const ImageInfo& input, const Index3& from, const Index3& to) {
  Forward forward;
  for (int i = 0; i < 3; ++i) {
    const UpsampleAxis axis{mode_of(settings, input), from[i], to[i], scale_of(settings, input, i),
                            settings.flag("align-corners")};
    forward.maps[i] = upsample_map(axis, input.dtype);
    std::tie(forward.first[i], forward.step[i]) = grid_of(axis, forward.maps[i]);
  }
  return forward;
}

// As the operators list them: z first.
std::vector<double> operator_scales(const Settings& settings, const ImageInfo& input) {
  return {scale_of(settings, input, 2), scale_of(settings, input, 1), scale_of(settings, input, 0)};
}

UpsampleRule rule_of(const Settings& settings, const ImageInfo& input, bool backward) {
  return {mode_of(settings, input), settings.flag("align-corners"), operator_scales(settings, input),
          backward};
}

Index3 upsampled_size(const Settings& settings, const ImageInfo& input) {
  if (settings.has("size")) return size_from(settings, input);
  Vec3 size = to_vec3(input.size);
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = std::floor(size[axis] * scale_of(settings, input, axis));
    if (size[axis] >= 1) continue;
    fail(ErrorCode::bad_argument,
         "scale is {}, which leaves none of the {} voxels along {}; use a larger one",
         scale_of(settings, input, axis), input.size[axis], "xyz"[axis]);
  }
  return result_size(size);
}

// Several inputs can shrink to one size. The one nearest to an exact multiple is taken.
double size_before_scaling(double size, double scale) {
  for (const double candidate : {std::round(size / scale), std::round(size / scale) + 1}) {
    if (std::floor(candidate * scale) == size) return candidate;
  }
  fail(ErrorCode::bad_argument,
       "scale is {}, and it turns no size into {}; give the forward call's input size", scale, size);
}

Index3 forward_input_size(const Settings& settings, const ImageInfo& gradient) {
  if (settings.has("size")) return size_from(settings, gradient);
  Vec3 size = to_vec3(gradient.size);
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = size_before_scaling(size[axis], scale_of(settings, gradient, axis));
  }
  return result_size(size);
}

bool follows_onnx(const Settings& settings) {
  return settings.has("onnx") && settings.words("onnx") != "off";
}

Outcome upsample_as_onnx(const SourcePtr& input, Settings settings) {
  const ImageInfo& before = input->info();
  if (settings.flag("align-corners") || settings.choice("mode") == "nearest-exact")
    fail(ErrorCode::bad_argument,
         "align-corners and nearest-exact are PyTorch's; with {}, use align_corners or round_prefer_ceil",
         option("onnx"));
  if (settings.choice("mode") == "auto")
    settings.values["mode"] = certain_kind(before) == Kind::labels ? "nearest" : "linear";
  settings.values["coordinate-transformation-mode"] = settings.value("onnx");
  const Interpolation how = from_onnx(settings);
  ImageInfo after = regridded(before, upsampled_size(settings, before), settings, how.kernel->blends());
  Forward forward;
  for (int axis = 0; axis < 3; ++axis) {
    const Index from = before.size[axis];
    const Index to = after.size[axis];
    const std::optional<double> scale =
        settings.has("scale") ? std::optional(scale_of(settings, before, axis)) : std::nullopt;
    forward.maps[axis] = how.map(from, to, scale);
    forward.first[axis] = from > 1 ? how.position(0, from, to, scale) : 0;
    forward.step[axis] =
        std::min(from, to) > 1 ? how.position(1, from, to, scale) - forward.first[axis] : 1.0 * from / to;
    // Rounding one way moves the voxels that are read by half of one.
    if (!how.kernel->blends() && from != to && how.ties >= Ties::floor)
      forward.first[axis] += how.ties == Ties::floor ? -0.5 : 0.5;
  }
  after.geometry = before.geometry.sampled(forward.first, forward.step);
  return {.image = mapped_source(input, after, forward.maps),
          .method = method_for(before, text("ONNX's {} with {}", how.kernel->name, settings.choice("onnx")),
                               how.kernel->blends()),
          .overshoots = how.kernel->overshoots(),
          .stencil = [maps = forward.maps] { return mapped_stencil(maps); }};
}

// ONNX's attributes, of which the coordinates switch the others on.
void add_onnx_parameters(std::vector<Parameter>& parameters) {
  std::ranges::find(parameters, "mode", &Parameter::name)->choices.emplace_back("cubic");
  for (Parameter attribute : onnx_parameters() | std::views::drop(1)) {
    if (attribute.name == "coordinate-transformation-mode") {
      attribute.name = "onnx";
      attribute.label = "ONNX";
      attribute.help =
          "Resize as ONNX does, with this coordinate_transformation_mode. The mode may then be cubic.";
      attribute.default_value = *attribute.choices.insert(attribute.choices.begin(), "off");
    } else {
      attribute.applies = follows_onnx;
    }
    parameters.push_back(attribute);
  }
}

Outcome upsample(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  if (follows_onnx(settings)) return upsample_as_onnx(input, settings);
  if (settings.choice("mode") == "cubic")
    fail(ErrorCode::bad_argument, "cubic is ONNX's; add {}, which is also PyTorch's bicubic",
         option("onnx", "half_pixel"));
  const ImageInfo& before = input->info();
  const bool blends = mode_of(settings, before) == UpsampleMode::linear;
  ImageInfo after = regridded(before, upsampled_size(settings, before), settings, blends);
  Forward forward = forward_call(settings, before, before.size, after.size);
  after.geometry = before.geometry.sampled(forward.first, forward.step);
  return {.image = mapped_source(input, after, std::move(forward.maps), rule_of(settings, before, false)),
          .method = method_for(before, method_of(settings, before), blends),
          .stencil = [=] {
            return mapped_stencil(forward_call(settings, before, before.size, after.size).maps);
          }};
}

Outcome upsample_backward(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& gradient = input->info();
  ImageInfo after = other_quantity(gradient, blended_dtype(gradient.dtype), Kind::image, "a gradient");
  after.size = forward_input_size(settings, gradient);
  require_room_for(after);
  const Forward forward = forward_call(settings, gradient, after.size, gradient.size);
  Vec3 first{};
  Vec3 step{};
  for (int axis = 0; axis < 3; ++axis) {
    step[axis] = 1 / forward.step[axis];
    first[axis] = -forward.first[axis] * step[axis];
  }
  after.geometry = gradient.geometry.sampled(first, step);
  return {
      .image = mapped_source(input, after, transposed(forward.maps), rule_of(settings, gradient, true)),
      .method = method_for(gradient, "the transpose of " + method_of(settings, gradient), true),
      .stencil = [=] {
        return mapped_stencil(transposed(forward_call(settings, gradient, after.size, gradient.size).maps));
      }};
}

std::vector<Parameter> grid_parameters(const std::string& size_help, double suggested_factor) {
  return {
      {.name = "size",
       .label = "Size",
       .help = size_help,
       .type = ParameterType::per_axis,
       .range = Range::counting(1),
       .group = "grid",
       .suggestion = scaled_size(suggested_factor)},
      {.name = "scale",
       .label = "Scale",
       .help = "The forward call's magnification. Its size is rounded down, but its step stays 1 / scale.",
       .type = ParameterType::per_axis,
       .range = Range::positive(),
       .group = "grid",
       .suggestion = [](const ImageInfo&) { return Numbers{1}; }},
      {.name = "mode",
       .label = "Mode",
       .help = "The operator: auto is linear for intensities and nearest-exact for labels.",
       .type = ParameterType::choice,
       .default_value = "auto",
       .choices = {"auto", "nearest", "nearest-exact", "linear"}},
      {.name = "align-corners",
       .label = "Align corners",
       .help = "With linear, match the centres of the first and last voxels instead of their outer edges.",
       .type = ParameterType::flag,
       .default_value = false},
  };
}

}  // namespace

Upsample upsample_call(const Settings& settings, const ImageInfo& input, const Tensor& from,
                       const Tensor& to) {
  return {.mode = mode_of(settings, input),
          .axes = 3,
          .self = from,
          .output_size = Shape(to.shape().begin() + z_axis, to.shape().end()),
          .align_corners = settings.flag("align-corners"),
          .scales = operator_scales(settings, input),
          .out = to};
}

FilterSpec upsample_filter() {
  std::vector<Parameter> parameters = grid_parameters("The new number of voxels.", 2);
  add_onnx_parameters(parameters);
  parameters.push_back(dtype_parameter("float32 for linear (float64 stays) and the input's for nearest"));
  return {
      .id = "upsample",
      .title = "Upsample (operator)",
      .topic = Topic::operators,
      .summary = "Resize exactly as a network's upsampling layer does",
      .other_names = "interpolate, align corners, PyTorch",
      .description =
          "Nothing is anti-aliased, and plain nearest leans towards the first voxel; the geometry says where "
          "the samples lie. An axis of size 1 stays as it is, unless a list of sizes names it. To put a scan "
          "on another grid, use resample.",
      .keeps_quantity = true,
      .effect = always<Effect::interpolation>,
      .suit_kind =
          [](Settings& settings, const ImageInfo& input) {
            for (const char* mode : {"linear", "cubic"}) spare_labels(mode, settings, input);
          },
      .parameters = parameters,
      .examples = {{"t1.nii.gz big.nii.gz --scale 2 --mode linear", "trilinear, twice the voxels each way"},
                   {"map.npy big.npy --size 64,48 --mode linear --align-corners", "bilinear, 64 wide"}},
      .apply = upsample,
  };
}

FilterSpec upsample_backward_filter() {
  return {
      .id = "upsample-backward",
      .title = "Upsample backward",
      .topic = Topic::operators,
      .summary = "Send a gradient back through an upsampling layer",
      .description =
          "Each voxel is added to those that the forward call read for it, with the same weights, so the sum "
          "is kept. The result lies on the grid of the forward call's input, and is float32 (float64 stays).",
      .effect = always<Effect::grid>,
      .is_backward_pass = true,
      .parameters = grid_parameters("The number of voxels of the forward call's input.", 0.5),
      .examples = {{"grad.nii.gz back.nii.gz --size 96,96,64 --mode linear", "the transpose of trilinear"},
                   {"grad.nii.gz back.nii.gz --scale 2 --mode nearest", "sums of 2 x 2 x 2 blocks"}},
      .apply = upsample_backward,
  };
}

}  // namespace voxscope
