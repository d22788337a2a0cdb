#include "ops/contract/upsample.h"

#include <algorithm>
#include <cmath>

#include "ops/contract/checks.h"

namespace voxscope {
namespace {

template <class Real>
Real step_of(const UpsampleAxis& axis) {
  if (axis.scale > 0) return static_cast<Real>(1 / axis.scale);
  return static_cast<Real>(axis.input_size) / static_cast<Real>(axis.output_size);
}

AxisMap copying_map(const UpsampleAxis& axis) {
  const auto step = step_of<float>(axis);
  const float centre = axis.mode == UpsampleMode::nearest_exact ? 0.5F : 0;
  AxisMap map(axis.input_size);
  for (Index output = 0; output < axis.output_size; ++output) {
    const auto source = static_cast<Index>((static_cast<float>(output) + centre) * step);
    map.append_copy_of(std::min(source, axis.input_size - 1));
  }
  return map;
}

template <class Real>
AxisMap blending_map(const UpsampleAxis& axis) {
  const Index last = axis.input_size - 1;
  const Real half = 0.5;
  const Real step = axis.align_corners ? static_cast<Real>(last) /
                                             static_cast<Real>(std::max<Index>(1, axis.output_size - 1))
                                       : step_of<Real>(axis);
  AxisMap map(axis.input_size);
  for (Index output = 0; output < axis.output_size; ++output) {
    const auto index = static_cast<Real>(output);
    const Real position = axis.align_corners ? index * step : std::max<Real>(0, step * (index + half) - half);
    const Index lower = std::min(static_cast<Index>(position), last);
    const Real upper_weight = std::clamp<Real>(position - static_cast<Real>(lower), 0, 1);
    if (lower == last) {
      map.append_copy_of(last);
    } else {
      map.append(lower, std::array<double, 2>{1 - upper_weight, upper_weight});
    }
  }
  return map;
}

template <class Operator>
void check_form(const Operator& call, std::string_view argument, const Tensor& tensor) {
  if (call.axes != 2 && call.axes != 3) fail(ErrorCode::bad_argument, "axes is {}; use 2 or 3", call.axes);
  if (tensor.rank() != call.axes + 2) {
    fail(ErrorCode::bad_argument, "{} has shape {}; a {}d operator needs rank {}", argument,
         describe(tensor.shape()), call.axes, call.axes + 2);
  }
  std::vector<Layout> layouts{call.axes == 2 ? Layout::nchw : Layout::ncdhw,
                              call.axes == 2 ? Layout::nhwc : Layout::ndhwc};
  if (call.axes == 3 || call.mode == UpsampleMode::nearest_exact) layouts.push_back(Layout::nd);
  require_layouts(call.layouts, layouts);
  require_sizes("output_size", *call.output_size, call.axes);
  if (call.align_corners && call.mode != UpsampleMode::linear) {
    fail(ErrorCode::bad_argument, "align_corners is set, but only linear interpolation takes it");
  }
}

bool has_scales(const std::vector<double>& scales) {
  return std::ranges::any_of(scales, [](double scale) { return scale != 0; });
}

void check_scales(const std::vector<double>& scales, const Shape& from, const Shape& to) {
  if (!scales.empty() && scales.size() != to.size()) {
    fail(ErrorCode::bad_argument, "scales is ({}); give {} or none", join(scales, ", "), to.size());
  }
  if (!has_scales(scales)) return;
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    if (std::floor(static_cast<double>(from[axis]) * scales[axis]) == static_cast<double>(to[axis])) continue;
    fail(ErrorCode::bad_argument,
         "scales is ({}), which does not lead from {} to output_size {}; each size must be floor(input * "
         "scale), or else every scale must be 0",
         join(scales, ", "), describe(from), describe(to));
  }
}

// From the forward call's input to its output, both as N, C, (D,) H, W.
Shape forward_shape(std::string_view argument, const Shape& input, const Shape& output_size,
                    const std::vector<double>& scales) {
  constexpr Index max_extent = INT32_MAX;
  if (input[0] < 0 || *std::min_element(input.begin() + 1, input.end()) < 1) {
    fail(ErrorCode::bad_argument, "{} is {}, channels first; N may be 0, and the rest must be at least 1",
         argument, describe(input));
  }
  if (std::max(std::ranges::max(input), std::ranges::max(output_size)) > max_extent) {
    fail(ErrorCode::bad_argument, "{} is {} and output_size {}; an extent may be at most {}", argument,
         describe(input), describe(output_size), max_extent);
  }
  check_scales(scales, {input.begin() + 2, input.end()}, output_size);
  Shape output{input[0], input[1]};
  output.append_range(output_size);
  return output;
}

template <class Operator>
MapAxes lowered(const Operator& call, const Tensor& from, const Tensor& to, bool backward) {
  MapAxes work{.input = with_image_axes(from, call.axes, call.layouts.input),
               .output = with_image_axes(to, call.axes, call.layouts.output),
               .overflow = Overflow::to_infinity};
  for (int axis = 0; axis < 3; ++axis) {
    UpsampleAxis forward{call.mode, work.input.extent(tensor_axis(axis)),
                         work.output.extent(tensor_axis(axis)),
                         axis < std::ssize(call.scales) ? call.scales.rbegin()[axis] : 0, call.align_corners};
    if (backward) std::swap(forward.input_size, forward.output_size);
    work.maps[axis] = upsample_map(forward, from.dtype());
    if (backward) work.maps[axis] = work.maps[axis].transposed();
  }
  work.arithmetic = arithmetic_for(work.maps, from.dtype(), to.dtype());
  return work;
}

}  // namespace

Shape output_shape(const Upsample& call) {
  require_present({{"self", call.self}, {"output_size", call.output_size}});
  require_dtype("self", call.self.dtype(), call.mode == UpsampleMode::linear ? floats_and() : real_dtypes());
  check_form(call, "self", call.self);
  if (call.mode == UpsampleMode::nearest && call.axes == 2 && has_scales(call.scales)) {
    fail(ErrorCode::bad_argument, "scales is ({}), but UpsampleNearest2d takes none",
         join(call.scales, ", "));
  }
  const Layout layout = call.layouts.input;
  return listed_in(layout, forward_shape("the shape of self", channels_first(call.self.shape(), layout),
                                         *call.output_size, call.scales));
}

Shape output_shape(const UpsampleBackward& call) {
  require_present(
      {{"grad_out", call.grad_out}, {"output_size", call.output_size}, {"input_size", call.input_size}});
  require_dtype("grad_out", call.grad_out.dtype(), floats_and());
  check_form(call, "grad_out", call.grad_out);
  if (std::ssize(*call.input_size) != call.axes + 2) {
    fail(ErrorCode::bad_argument, "input_size is {}; give {} extents, starting with N and C",
         describe(*call.input_size), call.axes + 2);
  }
  const Layout layout = call.layouts.input;
  const Shape gradient =
      listed_in(layout, forward_shape("input_size", *call.input_size, *call.output_size, call.scales));
  if (call.grad_out.shape() != gradient) {
    fail(ErrorCode::bad_argument, "grad_out has shape {}; input_size and output_size make it {}",
         describe(call.grad_out.shape()), describe(gradient));
  }
  return listed_in(layout, *call.input_size);
}

void validate(const Upsample& call) {
  require_present({{"out", call.out}});
  require_output("out", call.out, {call.self.dtype()}, output_shape(call), {call.self});
}

void validate(const UpsampleBackward& call) {
  require_present({{"grad_input", call.grad_input}});
  require_output("grad_input", call.grad_input, {call.grad_out.dtype()}, output_shape(call), {call.grad_out});
}

AxisMap upsample_map(const UpsampleAxis& axis, DType data) {
  require_room_for_map(axis.input_size, axis.output_size);
  if (axis.mode != UpsampleMode::linear) return copying_map(axis);
  if (axis.input_size == axis.output_size) return AxisMap::identity(axis.input_size);
  return data == DType::float64 ? blending_map<double>(axis) : blending_map<float>(axis);
}

MapAxes as_map_axes(const Upsample& call) {
  return lowered(call, call.self, call.out, false);
}

MapAxes as_map_axes(const UpsampleBackward& call) {
  return lowered(call, call.grad_out, call.grad_input, true);
}

}  // namespace voxscope
