#include "ops/operators/output_error.h"

#include <algorithm>
#include <cmath>

#include "ops/contract/checks.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

double allowed_share(DType dtype) {
  if (!is_floating(dtype)) return 0;
  if (size_of(dtype) == 2) return dtype == DType::float16 ? 2e-3 : 1.6e-2;
  return dtype == DType::float32 ? 1e-4 : 1e-10;
}

double largest_finite(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::isfinite(value) ? std::abs(value) : 0);
  return largest;
}

// `place` gives the element of `input` that an index of an output stands for, or -1 if it is not among that
// output's own.
void accept_equal(const Tensor& input, const Tensor& computed, const Tensor& indices,
                  const std::function<Index(Index output, Index index)>& place) {
  const std::vector<double> values = input.values();
  std::vector<double> accepted = computed.values();
  for (Index output = 0; const double index : indices.values()) {
    const Index theirs = index >= 0 && index < 0x1p31 ? place(output, static_cast<Index>(index)) : -1;
    if (theirs >= 0 && is_same(values[theirs], values[place(output, static_cast<Index>(accepted[output]))]))
      accepted[output] = index;
    ++output;
  }
  copy(Tensor::of(computed.dtype(), computed.shape(), accepted), computed);
}

void accept_ties_of(const Kthvalue& call, const Tensor& indices) {
  if (call.self.rank() == 0) return;
  const int axis = axis_named(call.dim, call.self.rank());
  const Index length = call.self.extent(axis);
  const Index inner = row_major_strides(call.self.shape())[axis];
  accept_equal(call.self, call.indices, indices, [&](Index output, Index index) {
    return index < length ? (output / inner * length + index) * inner + output % inner : -1;
  });
}

void accept_ties_of(const AdaptiveMaxPool& call, const Tensor& indices) {
  const WindowMax work = as_window_max(call);
  const Index volume = work.input.count() / work.input.extent(0) / work.input.extent(1);
  const auto place = [&](Index output, Index index) -> Index {
    Index rest = index;
    for (int axis = 0; axis < 3; ++axis) {
      const Span window = work.windows[axis][output % std::ssize(work.windows[axis])];
      const Index at = rest % work.input.extent(tensor_axis(axis));
      if (at < window.begin || at >= window.end) return -1;
      output /= std::ssize(work.windows[axis]);
      rest /= work.input.extent(tensor_axis(axis));
    }
    return rest == 0 ? output * volume + index : -1;
  };
  accept_equal(work.input, work.indices, with_image_axes(indices, call.axes, call.layouts.output), place);
}

}  // namespace

bool picks(const Call& call) {
  if (const auto* resizing = std::get_if<Upsample>(&call)) return resizing->mode != UpsampleMode::linear;
  if (const auto* sampling = std::get_if<GridSample>(&call)) return sampling->mode == GridMode::nearest;
  if (const auto* sampling = std::get_if<SamplePoints>(&call)) return !sampling->how.kernel->blends();
  if (const auto* mapping = std::get_if<MapAxes>(&call)) return mapping->arithmetic == Arithmetic::copy;
  return std::holds_alternative<AdaptiveMaxPool>(call) || std::holds_alternative<Kthvalue>(call) ||
         std::holds_alternative<WindowKth>(call) || std::holds_alternative<IsInTensorScalar>(call) ||
         std::holds_alternative<IsInScalarTensor>(call);
}

OutputError output_error(const Tensor& actual, const Tensor& expected, bool exact, double least_scale) {
  const std::vector<double> got = actual.values();
  const std::vector<double> wanted = expected.values();
  const double scale = std::max(least_scale, largest_finite(wanted));
  OutputError error{.allowed = exact ? 0 : scale * allowed_share(expected.dtype())};
  double largest = 0;
  for (Index i = 0; i < std::ssize(wanted); ++i) {
    const double gap = is_same(got[i], wanted[i]) ? 0 : std::abs(got[i] - wanted[i]);
    if (gap <= largest || std::isinf(largest)) continue;
    largest = std::isnan(gap) ? INFINITY : gap;
    error.worst = i;
  }
  error.share = largest > 0 ? largest / scale : 0;
  error.is_wrong = largest > error.allowed;
  return error;
}

std::vector<Tensor> magnitudes(const std::vector<Tensor>& inputs) {
  std::vector<Tensor> all;
  for (const Tensor& input : inputs) {
    std::vector<double> values = input.values();
    for (double& value : values) value = std::abs(value);
    all.push_back(is_floating(input.dtype()) ? Tensor::of(input.dtype(), input.shape(), values)
                                             : input.contiguous());
  }
  return all;
}

double least_scale(const std::vector<Tensor>& inputs, const Tensor& output_of_magnitudes) {
  double largest = 0;
  for (const Tensor& input : inputs) largest = std::max(largest, largest_finite(input.values()));
  // A variance is far smaller than its terms even so.
  return std::max(std::min(1.0, largest), largest_finite(output_of_magnitudes.values()));
}

void accept_ties(const Call& computed, const Tensor& indices) {
  if (const auto* ranking = std::get_if<Kthvalue>(&computed)) accept_ties_of(*ranking, indices);
  if (const auto* pooling = std::get_if<AdaptiveMaxPool>(&computed)) accept_ties_of(*pooling, indices);
}

}  // namespace voxscope
