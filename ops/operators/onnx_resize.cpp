#include "ops/operators/onnx_resize.h"

#include <algorithm>
#include <cmath>

#include "ops/cpu/cpu_backend.h"
#include "ops/operators/draw.h"
#include "ops/resample/catalogue.h"

namespace voxscope {
namespace {

struct Axis {
  Index to = 1;
  std::optional<double> scale;
};

// Which axes of the input the sizes or the scales are for.
Shape listed_axes(const Operands& in) {
  const Index rank = in.inputs[0].rank();
  if (!in.values.has("axes")) return {std::from_range, std::views::iota(Index{0}, rank)};
  Shape axes;
  for (const double number : in.numbers("axes")) {
    const Index axis = static_cast<Index>(number) + (number < 0 ? rank : 0);
    if (axis < 0 || axis >= rank || std::ranges::contains(axes, axis))
      fail(ErrorCode::bad_argument, "axes has {}; name each of the {} axes of x at most once", number, rank);
    axes.push_back(axis);
  }
  return axes;
}

// One scale for all, if the sizes are only bounds.
std::optional<double> common_scale(const Operands& in, const Shape& listed) {
  const std::string& policy = in.values.choice("keep-aspect-ratio-policy");
  if (policy == "stretch" || !in.values.has("sizes")) return std::nullopt;
  Numbers ratios = in.numbers("sizes");
  for (auto [ratio, axis] : std::views::zip(ratios, listed))
    ratio /= static_cast<double>(in.inputs[0].shape()[axis]);
  return policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios);
}

// For each of the five image axes, of which the input has the last.
std::array<Axis, image_rank> chosen_axes(const Operands& in) {
  const Shape& shape = in.inputs[0].shape();
  const bool by_sizes = in.values.has("sizes");
  const Numbers given = in.numbers(by_sizes ? "sizes" : "scales");
  const Shape listed = listed_axes(in);
  if (shape.empty() || shape.size() > image_rank || given.size() != listed.size() ||
      std::ranges::contains(shape, 0))
    fail(ErrorCode::bad_argument,
         "x has the shape {}, and {} has {} numbers; give one for each of 1 to 5 axes that are not empty",
         describe(shape), by_sizes ? "sizes" : "scales", given.size());
  std::array<Axis, image_rank> axes{};
  const std::span own = std::span(axes).last(shape.size());
  for (auto [axis, from] : std::views::zip(own, shape)) axis.to = from;
  const std::optional<double> common = common_scale(in, listed);
  for (const auto [place, number] : std::views::zip(listed, given)) {
    // A model holds its scales as float32.
    const std::optional<double> scale = by_sizes ? common : static_cast<float>(number);
    const double to =
        scale ? std::floor(*scale * static_cast<double>(shape[place]) + (common ? 0.5 : 0)) : number;
    if (to < 1)
      fail(ErrorCode::bad_argument, "a scale of {} leaves none of {} samples; use a larger one", *scale,
           shape[place]);
    own[place] = {static_cast<Index>(to), scale};
  }
  return axes;
}

Tensor with_five_axes(Tensor tensor) {
  while (tensor.rank() < image_rank) tensor = tensor.insert_axis(0);
  return tensor;
}

MapAxes mapping(const Tensor& from, const Tensor& to, const AxisMaps& maps) {
  return {from, to, maps, arithmetic_for(maps, from.dtype(), to.dtype()), Overflow::to_infinity};
}

Call resize(Operands& in) {
  const std::array<Axis, image_rank> axes = chosen_axes(in);
  const Interpolation how = from_onnx(in.values);
  if (how.antialias && !how.kernel->blends())
    fail(ErrorCode::bad_argument, "antialias goes only with the modes linear and cubic");
  const Shape shape(std::from_range, axes | std::views::transform(&Axis::to));
  Tensor input = with_five_axes(in.inputs[0]);
  const Tensor output =
      with_five_axes(in.output(input.dtype(), {shape.end() - in.inputs[0].rank(), shape.end()}));
  std::array<AxisMap, image_rank> maps;
  for (int axis = 0; axis < image_rank; ++axis)
    maps[axis] = how.map(input.extent(axis), shape[axis], axes[axis].scale);
  const auto changes = [&](int axis) {
    return input.extent(axis) != shape[axis] || axes[axis].scale.value_or(1) != 1;
  };
  // A call maps three axes, so frames and channels that change go first, by themselves.
  if (changes(frame_axis) || changes(channel_axis)) {
    Shape between = input.shape();
    std::ranges::copy_n(shape.begin(), 2, between.begin());
    in.context.require_memory(8.0 * between[0] * between[1] * between[2] * between[3] * between[4],
                              "the resized channels");
    const Tensor first(how.kernel->blends() ? DType::float64 : input.dtype(), between);
    const std::vector order{2, 3, 0, 1, 4};
    execute(cpu_backend(),
            mapping(input.permute(order), first.permute(order),
                    {AxisMap::identity(between[4]), maps[1], maps[0]}),
            in.context);
    input = first;
  }
  return mapping(input, output, {maps[x_axis], maps[y_axis], maps[z_axis]});
}

SampleCall hard_call(Draw& draw, const Settings& /*chosen*/) {
  Shape from{draw.number("batch", 1, 3), draw.extent("channels")};
  Numbers sizes(std::from_range, from);
  for (const char axis : std::string_view("dhw").substr(3 - draw.number("rank", 1, 3))) {
    from.push_back(draw.extent(text("input-{}", axis)));
    sizes.push_back(draw.extent(text("output-{}", axis), 2 * from.back()));
  }
  return {{{from}}, {{"sizes", sizes}}};
}

}  // namespace

OperatorSpec onnx_resize() {
  std::vector<Parameter> parameters{{.name = "sizes",
                                     .help = "The output's extent along every axis.",
                                     .type = ParameterType::list,
                                     .range = Range::counting(1),
                                     .group = "target"},
                                    {.name = "scales",
                                     .help = "In place of that, a factor for every axis.",
                                     .type = ParameterType::list,
                                     .range = {.min = 0, .max = 1e9, .excludes_min = true},
                                     .group = "target"},
                                    {.name = "axes",
                                     .help = "Give those only for these axes.",
                                     .type = ParameterType::list,
                                     .range = Range::counting(-image_rank, image_rank)},
                                    {.name = "keep-aspect-ratio-policy",
                                     .help = "Take the sizes as bounds, and scale every axis alike.",
                                     .type = ParameterType::choice,
                                     .default_value = "stretch",
                                     .choices = {"stretch", "not_larger", "not_smaller"}}};
  parameters.append_range(onnx_parameters());
  std::vector<SampleCall> samples;
  for (const char* mode : {"nearest", "linear", "cubic"})
    samples.push_back({{{{2, 3, 5, 7}}}, {{"sizes", Numbers{2, 3, 8, 4}}, {"mode", mode}}});
  return {
      "onnx_resize", "ONNX's Resize, with its attributes",
      {"x"},         {"y"},
      parameters,    resize,
      samples,       SampleCall{{{{1, 4, 384, 512}}}, {{"scales", Numbers{1, 1, 2, 2}}, {"mode", "linear"}}},
      hard_call};
}

}  // namespace voxscope
