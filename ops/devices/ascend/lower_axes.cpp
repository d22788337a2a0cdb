// Resampling and pooling on parallel grids. An operator's grid spans a whole volume, so any other grid, and
// any slab, is computed from the tables of each axis in turn.

#include <algorithm>
#include <cmath>

#include "ops/devices/ascend/lowering.h"

namespace voxscope::ascend {
namespace {

constexpr DType f32 = DType::float32;

Shape spatial_size(const Tensor& tensor) {
  return {tensor.shape().end() - 3, tensor.shape().end()};
}

// The operator picks in float32, so it is asked what it would pick.
bool is_operators_grid(const Sampling& sampling, const AxisMap& wanted, bool linear) {
  if (linear) {
    const double step = static_cast<double>(sampling.input_size) / static_cast<double>(sampling.output_size);
    return std::ranges::all_of(std::array<Index, 2>{0, sampling.output_size - 1}, [&](Index output) {
      return std::abs(sampling.position(output) - ((static_cast<double>(output) + 0.5) * step - 0.5)) < 1e-6;
    });
  }
  const AxisMap picked =
      upsample_map({UpsampleMode::nearest_exact, sampling.input_size, sampling.output_size}, DType::float32);
  for (Index output = 0; output < sampling.output_size; ++output) {
    if (wanted.taps(output) != picked.taps(output)) return false;
  }
  return true;
}

bool is_pooling(const std::vector<Span>& windows, Index inputs) {
  return windows == pool_windows(inputs, std::ssize(windows), {0, std::ssize(windows)});
}

std::vector<Span> windows_of(const AxisMap& map) {
  std::vector<Span> windows;
  for (Index output = 0; output < map.output_size(); ++output) windows.push_back(map.taps(output));
  return windows;
}

// A window that is shorter repeats its last input.
double input_at(const Span& window, Index tap) {
  return static_cast<double>(std::max(window.begin, std::min(window.begin + tap, window.end - 1)));
}

// Makes the call of the operator that has these maps, from its two float32 tensors. Null if there is none.
using Operator = std::function<Call(const Tensor& from, const Tensor& to)>;

Operator upsampling(const UpsampleRule& rule) {
  return [rule](const Tensor& from, const Tensor& to) -> Call {
    if (!rule.backward)
      return Upsample{rule.mode, 3, from, spatial_size(to), rule.align_corners, rule.scales, {}, to};
    return UpsampleBackward{rule.mode,   3,  from, spatial_size(from), to.shape(), rule.align_corners,
                            rule.scales, {}, to};
  };
}

Operator operator_for(const MapAxes& call) {
  const auto on_every_axis = [](const auto& test) { return std::ranges::all_of(std::array{0, 1, 2}, test); };
  if (std::holds_alternative<AveragePoolRule>(call.rule) && on_every_axis([&](int axis) {
        return is_pooling(windows_of(call.maps[axis]), call.maps[axis].input_size());
      }))
    return [](const Tensor& from, const Tensor& to) {
      return AdaptiveAvgPool{3, from, spatial_size(to), {}, to};
    };
  if (!call.whole) return nullptr;
  if (const auto* rule = std::get_if<UpsampleRule>(&call.rule)) return upsampling(*rule);
  const auto* rule = std::get_if<SamplingRule>(&call.rule);
  if (rule == nullptr) return nullptr;
  const bool linear = rule->kernel->blends();
  if (!on_every_axis(
          [&](int axis) { return is_operators_grid(rule->samplings[axis], call.maps[axis], linear); }))
    return nullptr;
  return upsampling({.mode = linear ? UpsampleMode::linear : UpsampleMode::nearest_exact});
}

Tensor taps_of(const Tensor& values, int axis, const AxisMap& map, Index tap, const Lowering& on) {
  std::vector<double> indices;
  for (const Span& window : windows_of(map)) indices.push_back(input_at(window, tap));
  const bool unchanged =
      std::ranges::equal(indices, std::views::iota(Index{0}, map.input_size()), std::equal_to<double>());
  return unchanged ? values : on.picked(values, axis, indices);
}

Tensor weights_of(int axis, const AxisMap& map, Index tap, const Lowering& on) {
  std::vector<double> weights;
  for (Index output = 0; output < map.output_size(); ++output)
    weights.push_back(tap < map.taps(output).size() ? map.weights(output)[tap] : 0);
  Shape shape(image_rank, 1);
  shape[axis] = map.output_size();
  return on.constant(f32, shape, weights);
}

// An average is its first tap plus weighted differences from that, so that a flat input stays exactly flat.
Tensor mapped_along(const Tensor& values, int axis, const AxisMap& map, const Lowering& on) {
  const Tensor first = taps_of(values, axis, map, 0, on);
  Tensor total = map.averages() ? first : on.product(first, weights_of(axis, map, 0, on));
  for (Index tap = 1; tap < map.most_taps(); ++tap) {
    Tensor term = taps_of(values, axis, map, tap, on);
    if (map.averages()) term = on.difference(term, first);
    total = on.sum(total, on.product(term, weights_of(axis, map, tap, on)));
  }
  return total;
}

Tensor mapped_by_tables(const MapAxes& call, const Lowering& on) {
  // Shrinking first leaves less to the other axes.
  std::array axes{0, 1, 2};
  std::ranges::stable_sort(axes, {}, [&](int axis) { return call.maps[axis].stretch(); });
  Tensor values = call.arithmetic == Arithmetic::copy ? on.resident(call.input) : on.as(f32, call.input);
  for (const int axis : axes) values = mapped_along(values, tensor_axis(axis), call.maps[axis], on);
  return values;
}

}  // namespace

void lower(const MapAxes& call, const Lowering& on) {
  Tensor result;
  if (const Operator make_call = operator_for(call)) {
    const bool direct =
        call.output.dtype() == f32 && call.output.is_contiguous() && on.npu.holds(call.output);
    result = direct ? call.output : on.allocate(f32, call.output.shape());
    on.run(make_call(on.as(f32, call.input), result));
    if (direct) return;
  } else {
    result = mapped_by_tables(call, on);
  }
  call.arithmetic == Arithmetic::copy ? on.store(result, call.output) : on.convert(result, call.output);
}

// Windows that are not the operator's, as in a slab, are first laid side by side at one length.
void lower(const WindowMax& call, const Lowering& on) {
  Tensor values = on.as(f32, call.input);
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<Span>& windows = call.windows[axis];
    if (is_pooling(windows, call.input.extent(tensor_axis(axis)))) continue;
    if (call.indices) decline("CANN gives the indices of maxima only in the windows of adaptive pooling");
    const Index longest = std::ranges::max(windows, {}, &Span::size).size();
    std::vector<double> indices;
    for (const Span& window : windows) {
      for (Index tap = 0; tap < longest; ++tap) indices.push_back(input_at(window, tap));
    }
    values = on.picked(values, tensor_axis(axis), indices);
  }
  const Shape& shape = call.output.shape();
  const AdaptiveMaxPool pool{
      3, values, spatial_size(call.output), {}, on.allocate(f32, shape), on.allocate(DType::int32, shape)};
  on.run(pool);
  on.store(pool.out, call.output);
  if (call.indices) on.store(pool.indices, call.indices);
}

}  // namespace voxscope::ascend
