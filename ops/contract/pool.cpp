#include "ops/contract/pool.h"

#include <algorithm>

#include "ops/contract/checks.h"

namespace voxscope {
namespace {

std::vector<Layout> accepted_layouts(int axes, bool batched, bool maximum) {
  if (axes == 2 && !batched) return {Layout::ncl};
  if (axes == 2) return maximum ? std::vector{Layout::nchw, Layout::nhwc} : std::vector{Layout::nchw};
  if (!batched) return {maximum ? Layout::nchw : Layout::nd};
  return maximum ? std::vector{Layout::ncdhw} : std::vector{Layout::ncdhw, Layout::nd};
}

template <class Pool>
Shape pooled_shape(const Pool& call, bool maximum) {
  require_present({{"self", call.self}, {"output_size", call.output_size}});
  require_dtype("self", call.self.dtype(), maximum ? real_dtypes() : floats_and());
  if (call.axes != 2 && call.axes != 3) fail(ErrorCode::bad_argument, "axes is {}; use 2 or 3", call.axes);
  const bool batched = call.self.rank() == call.axes + 2;
  if (!batched && call.self.rank() != call.axes + 1) {
    fail(ErrorCode::bad_argument, "self has shape {}; a {}d pooling needs rank {} or {}",
         describe(call.self.shape()), call.axes, call.axes + 1, call.axes + 2);
  }
  require_layouts(call.layouts, accepted_layouts(call.axes, batched, maximum));
  require_sizes("output_size", *call.output_size, call.axes);
  Shape shape = channels_first(call.self.shape(), call.layouts.input);
  if (std::ranges::contains(std::span(shape).last(call.axes + 1), 0)) {
    fail(ErrorCode::bad_argument, "self has shape {}; only the batch may be empty",
         describe(call.self.shape()));
  }
  std::ranges::copy(*call.output_size, shape.end() - call.axes);
  return listed_in(call.layouts.input, shape);
}

bool windows_fit(const std::vector<Span>& windows, Index input_size) {
  return std::ranges::is_sorted(windows, {}, &Span::begin) &&
         std::ranges::is_sorted(windows, {}, &Span::end) && std::ranges::all_of(windows, [&](Span window) {
           return window.begin >= 0 && window.size() > 0 && window.end <= input_size;
         });
}

void check_index_range(const Tensor& volumes, const Tensor& indices) {
  const Index count = volumes.extent(z_axis) * volumes.extent(y_axis) * volumes.extent(x_axis);
  if (indices.dtype() == DType::int32 && count > INT32_MAX) {
    fail(ErrorCode::bad_argument, "indices is int32, but a volume has {} elements; use int64", count);
  }
}

}  // namespace

Shape output_shape(const AdaptiveAvgPool& call) {
  return pooled_shape(call, false);
}

Shape output_shape(const AdaptiveMaxPool& call) {
  return pooled_shape(call, true);
}

void validate(const AdaptiveAvgPool& call) {
  require_present({{"out", call.out}});
  require_output("out", call.out, {call.self.dtype()}, output_shape(call), {call.self});
}

void validate(const AdaptiveMaxPool& call) {
  require_present({{"out", call.out}, {"indices", call.indices}});
  const Shape shape = output_shape(call);
  require_output("out", call.out, {call.self.dtype()}, shape, {call.self});
  require_output("indices", call.indices,
                 call.axes == 2 ? DTypes{DType::int64} : DTypes{DType::int32, DType::int64}, shape,
                 {call.self, call.out});
  check_index_range(with_image_axes(call.self, call.axes, call.layouts.input), call.indices);
}

void validate(const WindowMax& call) {
  require_present({{"input", call.input}, {"output", call.output}});
  require_dtype("input", call.input.dtype(), real_dtypes());
  Shape shape = call.input.shape();
  for (int axis = 0; axis < 3; ++axis) {
    if (call.input.rank() != image_rank || !windows_fit(call.windows[axis], shape[tensor_axis(axis)])) {
      fail(ErrorCode::bad_argument, "the windows do not fit shape {}", describe(call.input.shape()));
    }
    shape[tensor_axis(axis)] = std::ssize(call.windows[axis]);
  }
  require_output("output", call.output, {call.input.dtype()}, shape, {call.input});
  if (!call.indices) return;
  require_output("indices", call.indices, {DType::int32, DType::int64}, shape, {call.input, call.output});
  check_index_range(call.input, call.indices);
}

std::vector<Span> pool_windows(Index input_size, Index output_size, Span outputs) {
  require_room_for_map(0, outputs.size());
  // A product of two extents can pass 64 bits.
  const __int128_t inputs = input_size;
  std::vector<Span> windows;
  for (Index output = outputs.begin; output < outputs.end; ++output) {
    windows.push_back({static_cast<Index>(output * inputs / output_size),
                       static_cast<Index>(((output + 1) * inputs + output_size - 1) / output_size)});
  }
  return windows;
}

AxisMap average_pool_map(Index input_size, Index output_size) {
  require_room_for_map(input_size, output_size);
  AxisMap map(input_size);
  std::vector<double> weights;
  for (const Span& window : pool_windows(input_size, output_size, {0, output_size})) {
    weights.assign(window.size(), 1 / static_cast<double>(window.size()));
    map.append(window.begin, weights);
  }
  return map;
}

MapAxes as_map_axes(const AdaptiveAvgPool& call) {
  MapAxes work{.input = with_image_axes(call.self, call.axes, call.layouts.input),
               .output = with_image_axes(call.out, call.axes, call.layouts.output),
               .overflow = Overflow::to_infinity};
  for (int axis = 0; axis < 3; ++axis) {
    work.maps[axis] =
        average_pool_map(work.input.extent(tensor_axis(axis)), work.output.extent(tensor_axis(axis)));
  }
  work.arithmetic = arithmetic_for(work.maps, call.self.dtype(), call.out.dtype());
  return work;
}

WindowMax as_window_max(const AdaptiveMaxPool& call) {
  WindowMax work{.input = with_image_axes(call.self, call.axes, call.layouts.input),
                 .output = with_image_axes(call.out, call.axes, call.layouts.output),
                 .indices = with_image_axes(call.indices, call.axes, call.layouts.output)};
  for (int axis = 0; axis < 3; ++axis) {
    const Index outputs = work.output.extent(tensor_axis(axis));
    work.windows[axis] = pool_windows(work.input.extent(tensor_axis(axis)), outputs, {0, outputs});
  }
  return work;
}

}  // namespace voxscope
