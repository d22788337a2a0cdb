#include "ops/lessons/files/pytorch.h"

#include <algorithm>

#include "core/base/text.h"
#include "ops/lessons/files/python_peers.h"

namespace voxscope {
namespace {

// Slowest axis first, as PyTorch lists them.
std::string size_tuple(const Index3& size, int axes) {
  return axes == 1 ? text("{}", size[0])
                   : '(' + join(std::span(size).first(axes) | std::views::reverse, ", ") + ')';
}

std::string nested_list(std::span<const double> values, const Index3& size, int axis) {
  const std::size_t step = values.size() / size[axis];
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < values.size(); i += step)
    parts.push_back(axis == 0 ? text("{}", values[i]) : nested_list(values.subspan(i, step), size, axis - 1));
  return '[' + join(parts, ", ") + ']';
}

// The program carries its pixels, so that it runs anywhere.
std::string given_values(const PictureExercise& exercise) {
  const Tensor input = picture_input(exercise, widest_slab(exercise).size());
  std::string digits;
  for (const float level : floats_of(input)) {
    for (const int shift : {4, 0}) digits += "0123456789abcdef"[static_cast<int>(level) >> shift & 15];
  }
  return text(
      "pixels = bytes.fromhex(\"{}\")\n"
      "values = torch.tensor(list(pixels)).reshape({})  # channels, slices, y, x\n",
      digits, join(std::span(input.shape()).subspan(channel_axis), ", "));
}

std::string listed_values(std::span<const double> values, const Index3& size, int axes) {
  return text("values = torch.tensor({}, dtype=torch.float64)\n", nested_list(values, size, axes - 1));
}

std::string given_values(const StatisticsExercise& exercise) {
  return listed_values(exercise.values, {std::ssize(exercise.values)}, 1);
}

std::string given_values(const KernelExercise& exercise) {
  if (!exercise.frequency) return listed_values(exercise.values, {exercise.length()}, 1);
  return text("values = torch.cos(2 * torch.pi * {} * torch.arange(-{}, {}).double())\n", *exercise.frequency,
              row_padding, exercise.length() + row_padding);
}

std::string given_values(const ArrayExercise& exercise) {
  if (!exercise.is_patterned()) return listed_values(exercise.values, exercise.given_size(), exercise.axes);
  const auto [width, height, depth] = exercise.from;
  const std::string shape = size_tuple(exercise.from, exercise.axes);
  const std::string drawn =
      exercise.pattern == TestPattern::stripes
          ? text("values = (torch.arange({}) % 3 == 0).double().expand({})\n", width, shape)
          : text(
                "across = torch.arange({0}).double() - {1}\n"
                "down = torch.arange({2}).double()[:, None] - {3}\n"
                "values = ((1 + torch.cos(torch.pi / {4} * (across**2 + down**2))) / 2).reshape({5})\n",
                width, (width - 1) / 2.0, height, (height - 1) / 2.0, std::max(width, height), shape);
  return drawn + (exercise.shift == 0 ? "" : text("values = values.roll({}, dims=-1)\n", exercise.shift));
}

std::string forward_call(const Resizing& resizing, int axes, const Method& method) {
  if (method.kernel != nullptr && !needs_labels(method)) return peer_resizing(resizing, axes, method);
  const std::string size = size_tuple(resizing.to, axes);
  const std::string target = method.by_scale ? text("scale_factor={}", *resizing.scale) : "size=" + size;
  const std::string linear = std::array{"linear", "bilinear", "trilinear"}.at(axes - 1);
  switch (method.convention) {
    case Convention::avg_pool:
      return text("F.adaptive_avg_pool{}d(x, {})", axes, size);
    case Convention::max_pool:
      return text("F.adaptive_max_pool{}d(x, {})", axes, size);
    case Convention::linear:
    case Convention::linear_align_corners:
      return text("F.interpolate(x, {}, mode={:?}, align_corners={})", target, linear,
                  method.convention == Convention::linear ? "False" : "True");
    case Convention::linear_antialias:
      // It takes only pictures of float32, so a row becomes a picture one pixel high.
      return text("F.interpolate(x{}.float(), {}, mode=\"bilinear\", antialias=True){}.to(x.dtype)",
                  axes == 1 ? "[:, :, None]" : "",
                  axes > 1          ? target
                  : method.by_scale ? text("scale_factor=(1, {})", *resizing.scale)
                                    : text("size=(1, {})", size),
                  axes == 1 ? "[:, :, 0]" : "");
    default:
      return text("F.interpolate(x, {}, mode={:?})", target, name(method.convention));
  }
}

std::string picture_program(const PictureExercise& exercise, const Method& method) {
  const Span slab = exercise.picture->slab(method.slices);
  const Index first = slab.begin - widest_slab(exercise).begin;
  std::string program = text("x = values[:, {}:{}].float().mean(1)[None]\n", first, first + slab.size());
  if (method.in_light)
    program += "x = torch.where(x <= 10.31475, x / 12.92, 255 * ((x / 255 + 0.055) / 1.055) ** 2.4)\n";
  program += exercise.degrees != 0 ? peer_turns(exercise, method)
                                   : "y = " + forward_call(exercise.resizing(method), 2, method) + '\n';
  if (method.in_light)
    program += "y = torch.where(y <= 0.798354, y * 12.92, 255 * (1.055 * (y / 255) ** (1 / 2.4) - 0.055))\n";
  return program + "print(y[0])\n";
}

std::string array_program(const ArrayExercise& exercise, const Method& method) {
  const std::string forward = forward_call(exercise.resizing(method), exercise.axes, method);
  if (needs_labels(method)) {
    constexpr auto to_distances =
        "cells = torch.ones(values.shape).nonzero().double()\n"
        "gaps = torch.cdist(cells, cells, compute_mode=\"donot_use_mm_for_euclid_dist\").clamp(max=2)\n"
        "nearest = lambda marks: torch.where(marks.flatten(), gaps, 2).amin(1).view(marks.shape)\n"
        "x = torch.stack([nearest(mask == 0) - nearest(mask == 1) for mask in x[0]])[None]\n";
    return text(
        "labels = values.to(torch.{}).unique()\n"
        "x = torch.stack([values.to(labels.dtype) == label for label in labels]).double()[None]\n{}"
        "y = {}\nprint(labels[y[0].round(decimals=5).argmax(0)])  # the lowest wins a tie\n",
        name(method.dtype), method.kernel == &shape_kernel ? to_distances : "", forward);
  }
  if (!exercise.backward) {
    return text("x = values.to(torch.{})[None, None]\ny = {}\nprint(y[0, 0]{})\n", name(method.dtype),
                forward, exercise.labels ? ".round()" : "");
  }
  return text(
      "x = torch.zeros({0}, dtype=torch.{1})[None, None].requires_grad_()\ny = {2}\n"
      "y.backward(values.to(y.dtype)[None, None])\nprint(x.grad[0, 0])\n",
      size_tuple(exercise.from, exercise.axes), name(method.dtype), forward);
}

std::string program_for(const Exercise& exercise, const Method& method) {
  const std::string title = "\n# " + describe(method, exercise) + '\n';
  if (const auto* kernel = std::get_if<KernelExercise>(&exercise)) return title + peer_point(*kernel, method);
  if (const auto* picture = std::get_if<PictureExercise>(&exercise))
    return title + picture_program(*picture, method);
  return title + array_program(std::get<ArrayExercise>(exercise), method);
}

}  // namespace

std::string as_pytorch(const Exercise& exercise) {
  const std::string values = std::visit([](const auto& view) { return given_values(view); }, exercise);
  if (const auto* row = std::get_if<StatisticsExercise>(&exercise)) {
    return text(
        "import torch\n\n{}x = (values + {}).float()\nn = len(x)\n"
        "print(x.mean())\nprint(x.kthvalue({}).values)\n"
        "print(x.var())\nprint((sum(x * x) - sum(x) * sum(x) / n) / (n - 1))  # the textbook formula\n",
        values, row->offset, row->k);
  }
  std::string program =
      "import torch\nimport torch.nn.functional as F\n" + peer_definitions(exercise) + '\n' + values;
  for (const Method& method : methods_of(exercise)) program += program_for(exercise, method);
  return program;
}

}  // namespace voxscope
