#include "ops/resample/catalogue.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.h"

namespace voxscope {
namespace {

using enum Coordinates;
using enum Edges;

constexpr std::array coordinate_names{"half_pixel", "pytorch_half_pixel", "half_pixel_symmetric",
                                      "align_corners", "asymmetric"};
constexpr std::array tie_names{"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"};
constexpr double sharp = -0.75;

// The input that a tap reads, if any.
std::optional<Index> input_for(Index tap, Index size, Edges edges) {
  if (edges == repeated || (tap >= 0 && tap < size)) return std::clamp<Index>(tap, 0, size - 1);
  if (edges != mirrored) return std::nullopt;
  const Index period = std::max<Index>(1, 2 * size - 2);
  return std::min(std::abs(tap) % period, period - std::abs(tap) % period);
}

void append_blend(const Interpolation& how, double position, double widening, AxisMap& map) {
  const Index size = map.input_size();
  const Edges edges = how.edges != dropped_if_widened ? how.edges : (widening > 1 ? dropped : repeated);
  const auto low = static_cast<Index>(std::floor(position - how.kernel->radius * widening)) + 1;
  const auto high = static_cast<Index>(std::floor(position + how.kernel->radius * widening));
  // A mirror can send a tap a little beyond the others.
  const Index room = edges == mirrored ? 2 : 0;
  const Index first = std::clamp<Index>(low - room, 0, size - 1);
  std::vector<double> weights(std::clamp<Index>(high + room, first, size - 1) - first + 1);
  double total = 0;
  for (Index tap = low; tap <= high; ++tap) {
    const double distance = (static_cast<double>(tap) - position) / widening;
    const double weight =
        how.kernel == &cubic_kernel ? keys_cubic(distance, how.cubic_a) : how.kernel->weight(distance);
    const std::optional<Index> input = input_for(tap, size, edges);
    if (input) weights.at(*input - first) += weight;
    if (input || edges == zeros) total += weight;
  }
  for (double& weight : weights) weight /= total;
  map.append(first, weights);
}

template <class Enum>
Enum named(const auto& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

double rounded(double position, Ties ties) {
  const double below = std::floor(position);
  const double fraction = position - below;
  // Adding one loses an error in the last bit, as it does in ONNX's reference.
  const std::array goes_up{fraction > 0.5, fraction >= 0.5, false, position + 1 > below + 1,
                           std::nearbyint(position) > below};
  return below + (goes_up.at(std::to_underlying(ties)) ? 1 : 0);
}

double Interpolation::position(double output, Index from, Index to, std::optional<double> scale) const {
  const auto inputs = static_cast<double>(from);
  const double factor = scale.value_or(static_cast<double>(to) / inputs);
  // What comes from a model's float32 scale stays float32, and that decides ties.
  const bool is_narrow = scale && factor == static_cast<float>(factor);
  const auto kept = [=](double value) -> double { return is_narrow ? static_cast<float>(value) : value; };
  // ONNX places samples by the size before it is rounded down.
  const double outputs = kept(factor * inputs);
  if (coordinates == asymmetric) return output / factor;
  if (coordinates == align_corners) return outputs == 1 ? 0 : output * (inputs - 1) / (outputs - 1);
  if (coordinates == pytorch_half_pixel && outputs == 1) return -0.5;
  const double offset = coordinates == half_pixel_symmetric
                            ? kept(inputs / 2 * kept(1 - kept(static_cast<double>(to) / outputs)))
                            : 0;
  return offset + (output + 0.5) / factor - 0.5;
}

AxisMap Interpolation::map(Index from, Index to, std::optional<double> scale) const {
  if (from == to && scale.value_or(1) == 1) return AxisMap::identity(from);
  require_room_for_map(from, to);
  const double step = scale ? 1 / *scale : static_cast<double>(from) / static_cast<double>(to);
  AxisMap table(from, edges == zeros ? AxisMap::Total::any : AxisMap::Total::one);
  for (Index i = 0; i < to; ++i) {
    const double at = position(static_cast<double>(i), from, to, scale);
    kernel->blends() ? append_blend(*this, at, antialias ? std::max(1.0, step) : 1, table)
                     : table.append_copy_of(std::clamp<Index>(std::llround(rounded(at, ties)), 0, from - 1));
  }
  return table;
}

const std::vector<NamedMethod>& catalogue() {
  static const std::vector<NamedMethod> all{
      {"nearest",
       "nearest",
       {"PyTorch interpolate(mode=\"nearest\")", "OpenCV INTER_NEAREST",
        "TensorFlow 1 resize_nearest_neighbor"},
       {.kernel = &nearest_kernel, .coordinates = asymmetric, .ties = Ties::floor}},
      {"nearest-exact",
       "nearest-exact",
       {"PyTorch interpolate(mode=\"nearest-exact\")", "OpenCV INTER_NEAREST_EXACT", "Pillow NEAREST",
        "scikit-image resize(order=0)"},
       {.kernel = &nearest_kernel, .ties = Ties::round_prefer_ceil}},
      {"linear",
       "linear with half-pixel centres",
       {"PyTorch interpolate(align_corners=False)", "OpenCV INTER_LINEAR", "TensorFlow 2 image.resize",
        "ONNX Resize, half_pixel"}},
      {"linear-align-corners",
       "linear with align_corners",
       {"PyTorch interpolate(align_corners=True)", "SciPy ndimage.zoom(order=1)",
        "ONNX Resize, align_corners"},
       {.coordinates = align_corners}},
      {"linear-asymmetric",
       "linear with asymmetric coordinates",
       {"TensorFlow 1 resize_bilinear", "ONNX Resize, asymmetric"},
       {.coordinates = asymmetric}},
      {"linear-antialias",
       "linear with anti-aliasing",
       {"Pillow BILINEAR", "PyTorch interpolate(antialias=True)",
        "TensorFlow 2 image.resize(antialias=True)"},
       {&linear_kernel, true, dropped}},
      {"avg-pool",
       "adaptive average pooling",
       {"PyTorch adaptive_avg_pool", "PyTorch interpolate(mode=\"area\")",
        "OpenCV INTER_AREA, when it shrinks by a whole factor"},
       {nullptr}},
      {"max-pool", "adaptive max pooling", {"PyTorch adaptive_max_pool"}, {nullptr}},
      {"cubic",
       "cubic with a = -0.75",
       {"PyTorch interpolate(mode=\"bicubic\")", "OpenCV INTER_CUBIC"},
       {.kernel = &cubic_kernel, .cubic_a = sharp}},
      {"cubic-align-corners",
       "cubic with a = -0.75 and align_corners",
       {"PyTorch interpolate(mode=\"bicubic\", align_corners=True)"},
       {.kernel = &cubic_kernel, .coordinates = align_corners, .cubic_a = sharp}},
      {"cubic-antialias",
       "cubic with a = -0.5 and anti-aliasing",
       {"Pillow BICUBIC", "PyTorch interpolate(mode=\"bicubic\", antialias=True)"},
       {&cubic_kernel, true, dropped}},
      {"cubic-antialias",
       "cubic with a = -0.5 and anti-aliasing, and repeated edges",
       {"Voxscope resample, cubic"},
       {&cubic_kernel, true, dropped_if_widened}},
      {"catmull-rom",
       "cubic with a = -0.5",
       {"Voxscope resample, cubic without anti-aliasing"},
       {&cubic_kernel}},
      {"lanczos", "Lanczos with three lobes", {"Pillow LANCZOS"}, {&lanczos_kernel, true, dropped}},
      {"lanczos",
       "Lanczos with three lobes and repeated edges",
       {"Voxscope resample, lanczos"},
       {&lanczos_kernel, true, dropped_if_widened}},
      {"lanczos",
       "Lanczos with three lobes and no anti-aliasing",
       {"Voxscope resample, lanczos without anti-aliasing"},
       {&lanczos_kernel}},
      {"bspline",
       "a cubic B-spline",
       {"SciPy ndimage.zoom(order=3, mode=\"nearest\", grid_mode=True)", "Voxscope resample, bspline"},
       {&bspline_kernel}},
      {"bspline",
       "a cubic B-spline with anti-aliasing",
       {"Voxscope resample, bspline"},
       {&bspline_kernel, true, dropped_if_widened}},
      {"bspline",
       "a cubic B-spline with mirrored edges",
       {"ITK BSplineInterpolateImageFunction",
        "SciPy ndimage.zoom(order=3, mode=\"mirror\", grid_mode=True)"},
       {&bspline_kernel, false, mirrored}},
      {"bspline-align-corners",
       "a cubic B-spline with align_corners",
       {"SciPy ndimage.zoom(order=3)"},
       {&bspline_kernel, false, mirrored, align_corners}},
      {"linear-zeros",
       "linear with zeros beyond the edges",
       {"PyTorch grid_sample, on an even grid"},
       {.edges = zeros}},
      {"nearest-even",
       "nearest with ties to the even index",
       {"PyTorch grid_sample(mode=\"nearest\"), on an even grid"},
       {.kernel = &nearest_kernel, .ties = Ties::to_even}},
  };
  return all;
}

const std::vector<ResampleRecipe>& resample_recipes() {
  // nnU-Net compares rounded sums with a half. IBSI has no program to follow, so there a half is a half.
  static const std::vector<ResampleRecipe> all{
      {.name = "nnunet",
       .anchor = "extent",
       .kernel = &bspline_kernel,
       .quorum = 0.5,
       .clips = true,
       .parts_slices = true},
      {.name = "monai", .anchor = "first-voxel", .spacing_tolerance = 1e-3},
      {.name = "ibsi",
       .anchor = "center",
       .size_rounding = Ties::ceil,
       .quorum = 0.5 - 1e-9,
       .rounds_ct = true}};
  return all;
}

std::vector<Parameter> onnx_parameters() {
  const auto choice = [](const char* name, const char* label, const char* help, const auto& choices) {
    return Parameter{.name = name,
                     .label = label,
                     .help = help,
                     .type = ParameterType::choice,
                     .default_value = choices[0],
                     .choices = {choices.begin(), choices.end()}};
  };
  const auto flag = [](const char* name, const char* label, const char* help) {
    return Parameter{
        .name = name, .label = label, .help = help, .type = ParameterType::flag, .default_value = false};
  };
  return {choice("mode", "Mode", "The kernel.", std::array{"nearest", "linear", "cubic"}),
          choice("coordinate-transformation-mode", "Coordinates", "Where the samples lie.", coordinate_names),
          choice("nearest-mode", "Rounding", "How nearest rounds a position.", tie_names),
          {.name = "cubic-coeff-a",
           .label = "Cubic a",
           .help = "The coefficient of the cubic.",
           .default_value = sharp,
           .range = {-3, 0}},
          flag("exclude-outside", "Exclude outside", "Give no weight to taps beyond the edge."),
          flag("antialias", "Anti-alias", "Widen the kernel where an axis shrinks.")};
}

Interpolation from_onnx(const Settings& attributes) {
  return {&kernel_named(attributes.choice("mode")),
          attributes.flag("antialias"),
          attributes.flag("exclude-outside") ? dropped : repeated,
          named<Coordinates>(coordinate_names, attributes.choice("coordinate-transformation-mode")),
          named<Ties>(tie_names, attributes.choice("nearest-mode")),
          attributes.number("cubic-coeff-a")};
}

Settings to_onnx(const Interpolation& how) {
  Settings attributes{
      {{"mode", std::string(how.kernel->name)},
       {"coordinate-transformation-mode", coordinate_names.at(std::to_underlying(how.coordinates))}}};
  if (!how.kernel->blends()) attributes.values["nearest-mode"] = tie_names.at(std::to_underlying(how.ties));
  if (how.kernel == &cubic_kernel) attributes.values["cubic-coeff-a"] = how.cubic_a;
  if (how.edges == dropped) attributes.values["exclude-outside"] = true;
  if (how.antialias) attributes.values["antialias"] = true;
  return attributes;
}

std::vector<Interpolation> onnx_variants() {
  std::vector<Interpolation> all;
  for (const Coordinates coordinates :
       {half_pixel, asymmetric, align_corners, pytorch_half_pixel, half_pixel_symmetric}) {
    for (const Ties ties : {Ties::round_prefer_floor, Ties::round_prefer_ceil, Ties::floor, Ties::ceil})
      all.push_back({.kernel = &nearest_kernel, .coordinates = coordinates, .ties = ties});
    for (const auto& [antialias, edges] :
         {std::pair{false, repeated}, {false, dropped}, {true, repeated}, {true, dropped}}) {
      all.push_back({&linear_kernel, antialias, edges, coordinates});
      for (const double a : {sharp, -0.5})
        all.push_back({&cubic_kernel, antialias, edges, coordinates, {}, a});
    }
  }
  std::ranges::stable_partition(all, [](const Interpolation& how) {
    return std::ranges::contains(catalogue(), how, &NamedMethod::how);
  });
  return all;
}

}  // namespace voxscope
