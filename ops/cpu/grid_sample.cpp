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

// One axis of the input.
class GridAxis {
 public:
  GridAxis(const GridSample& call, Index size, Index stride)
      : last_(static_cast<double>(size - 1)),
        low_(call.align_corners ? 0 : -0.5),
        length_(last_ - 2 * low_),
        stride_(stride),
        padding_(call.padding),
        mode_(call.mode) {}

  Taps taps_at(double coordinate) const {
    double position = low_ + (coordinate + 1) / 2 * length_;
    if (padding_ != GridPadding::zeros && std::isfinite(position)) {
      if (padding_ == GridPadding::reflection) position = reflected(position, low_, length_);
      position = std::clamp(position, 0.0, last_);
    }
    if (!(position >= -1 && position < last_ + 1)) return {};
    if (mode_ == GridMode::nearest) {
      const double nearest = std::nearbyint(position);
      return {nearest >= 0 && nearest <= last_, {static_cast<Index>(nearest) * stride_}, {1}};
    }
    if (position < 0) return {1, {0}, {position + 1}};
    const auto below = static_cast<Index>(position);
    const double past = position - static_cast<double>(below);
    return {position < last_ ? 2 : 1, {below * stride_, (below + 1) * stride_}, {1 - past, past}};
  }

 private:
  double last_;
  double low_;
  double length_;
  Index stride_;
  GridPadding padding_;
  GridMode mode_;
};

template <class Value>
double along(const Taps& taps, const Value& value_at) {
  const double first = taps.weights[0] * value_at(taps.offsets[0]);
  return taps.count == 1 ? first : first + taps.weights[1] * value_at(taps.offsets[1]);
}

template <class T>
T weighted_sum(const T* volume, const Taps& x, const Taps& y, const Taps& z) {
  if (x.count * y.count * z.count == 0) return T{};
  return static_cast<T>(along(z, [&](Index slice) {
    return along(y, [&](Index row) {
      return along(x, [&](Index column) { return static_cast<double>(volume[slice + row + column]); });
    });
  }));
}

template <class T>
struct Strided {
  T* first;
  Index per_point;
  Index per_channel;

  T* at(Index point, Index channel) const { return first + point * per_point + channel * per_channel; }
};

template <class T>
[[gnu::flatten]] void sample_row(const std::array<GridAxis, 3> axes, Strided<T> points, Strided<T> from,
                                 Strided<T> to, Index count, Index channels) {
  for (Index i = 0; i < count; ++i) {
    const Taps x = axes[0].taps_at(static_cast<double>(*points.at(i, 0)));
    const Taps y = axes[1].taps_at(static_cast<double>(*points.at(i, 1)));
    const Taps z = axes[2].taps_at(static_cast<double>(*points.at(i, 2)));
    for (Index channel = 0; channel < channels; ++channel)
      *to.at(i, channel) = weighted_sum(from.at(0, channel), x, y, z);
  }
}

template <class T>
void sample(const GridSample& call, const Context& context) {
  const Tensor input = with_image_axes(call.input, 3, call.layouts.input);
  const Tensor out = with_image_axes(call.out, 3, call.layouts.output);
  const Tensor& grid = call.grid;
  const auto axis = [&](int which) { return GridAxis(call, input.extent(which), input.stride(which)); };
  parallel_for(grid.extent(0) * grid.extent(1) * grid.extent(2), context, [&](Index row) {
    const Index y = row % grid.extent(2);
    const Index z = row / grid.extent(2) % grid.extent(1);
    const Index item = row / grid.extent(2) / grid.extent(1);
    sample_row({axis(x_axis), axis(y_axis), axis(z_axis)},
               Strided{grid.data<T>() + item * grid.stride(0) + z * grid.stride(1) + y * grid.stride(2),
                       grid.stride(3), grid.stride(4)},
               Strided{input.data<T>() + item * input.stride(frame_axis), 0, input.stride(channel_axis)},
               Strided{out.data<T>() + item * out.stride(frame_axis) + z * out.stride(z_axis) +
                           y * out.stride(y_axis),
                       out.stride(x_axis), out.stride(channel_axis)},
               grid.extent(3), out.extent(channel_axis));
  });
}

}  // namespace

void compute(const GridSample& call, const Context& context) {
  visit_real(call.input.dtype(), [&]<class T>(T) {
    if constexpr (!std::is_integral_v<T>) sample<T>(call, context);
  });
}

}  // namespace voxscope::cpu
