// A plain loop, since only the emulator and the self-test come here: on the CPU, filters use SamplePoints.

#include <algorithm>
#include <cmath>

#include "ops/cpu/kernels.h"

namespace voxscope::cpu {
namespace {

// The inputs of one axis that lie inside the volume.
struct Taps {
  int count = 0;
  std::array<Index, 2> offsets{};
  std::array<double, 2> weights{};
};

double reflected(double position, double low, double length) {
  if (length == 0) return 0;
  const double folded = std::fmod(std::abs(position - low), 2 * length);
  return low + std::min(folded, 2 * length - folded);
}

Taps taps_at(const GridSample& call, double coordinate, Index size, Index stride) {
  const auto last = static_cast<double>(size - 1);
  const double low = call.align_corners ? 0 : -0.5;
  const double length = last - 2 * low;
  double position = low + (coordinate + 1) / 2 * length;
  Taps taps;
  if (!std::isfinite(position)) return taps;
  if (call.padding == GridPadding::reflection) position = reflected(position, low, length);
  if (call.padding != GridPadding::zeros) position = std::clamp(position, 0.0, last);
  const auto add = [&](double index, double weight) {
    if (index < 0 || index > last) return;
    taps.offsets[taps.count] = static_cast<Index>(index) * stride;
    taps.weights[taps.count++] = weight;
  };
  if (call.mode == GridMode::nearest) {
    add(std::nearbyint(position), 1);
  } else {
    const double below = std::floor(position);
    add(below, below + 1 - position);
    add(below + 1, position - below);
  }
  return taps;
}

template <class T>
T weighted_sum(const T* volume, const std::array<Taps, 3>& taps) {
  const auto& [x, y, z] = taps;
  if (x.count * y.count * z.count == 0) return T{};
  double sum = -0.0;  // Adding to it changes no value, not even -0.
  for (int k = 0; k < z.count; ++k) {
    for (int j = 0; j < y.count; ++j) {
      for (int i = 0; i < x.count; ++i) {
        sum += z.weights[k] * y.weights[j] * x.weights[i] *
               static_cast<double>(volume[z.offsets[k] + y.offsets[j] + x.offsets[i]]);
      }
    }
  }
  return static_cast<T>(sum);
}

template <class T>
void sample(const GridSample& call, const Context& context) {
  const Tensor input = with_image_axes(call.input, 3, call.layouts.input);
  const Tensor out = with_image_axes(call.out, 3, call.layouts.output);
  const Tensor& grid = call.grid;
  parallel_for(grid.extent(0) * grid.extent(1) * grid.extent(2), context, [&](Index row) {
    const Index y = row % grid.extent(2);
    const Index z = row / grid.extent(2) % grid.extent(1);
    const Index item = row / grid.extent(2) / grid.extent(1);
    const T* points = grid.data<T>() + item * grid.stride(0) + z * grid.stride(1) + y * grid.stride(2);
    const T* from = input.data<T>() + item * input.stride(frame_axis);
    T* to = out.data<T>() + item * out.stride(frame_axis) + z * out.stride(z_axis) + y * out.stride(y_axis);
    for (Index x = 0; x < grid.extent(3); ++x) {
      std::array<Taps, 3> taps;
      for (int axis = 0; axis < 3; ++axis) {
        taps[axis] = taps_at(call, static_cast<double>(points[x * grid.stride(3) + axis * grid.stride(4)]),
                             input.extent(tensor_axis(axis)), input.stride(tensor_axis(axis)));
      }
      for (Index channel = 0; channel < out.extent(channel_axis); ++channel) {
        to[channel * out.stride(channel_axis) + x * out.stride(x_axis)] =
            weighted_sum(from + channel * input.stride(channel_axis), taps);
      }
    }
  });
}

}  // namespace

void compute(const GridSample& call, const Context& context) {
  visit_real(call.input.dtype(), [&]<class T>(T) {
    if constexpr (!std::is_integral_v<T>) sample<T>(call, context);
  });
}

}  // namespace voxscope::cpu
