#include "ops/devices/ascend/limits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "ops/devices/ascend/views.h"

namespace voxscope::ascend {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

// A forward call's input and output, as N, C, (D,) H, W.
struct Resizing {
  Shape from;
  Shape to;
  std::vector<double> scales;
};

Resizing resizing_of(const Upsample& call) {
  return {channels_first(call.self.shape(), call.layouts.input),
          channels_first(call.out.shape(), call.layouts.input), call.scales};
}

Resizing resizing_of(const UpsampleBackward& call) {
  return {*call.input_size, channels_first(call.grad_out.shape(), call.layouts.input), call.scales};
}

std::array<double, 3> scales_of(const Resizing& resizing) {
  std::array<double, 3> scales{};
  for (std::size_t axis = 0; axis < resizing.scales.size(); ++axis) {
    const double scale = resizing.scales[axis];
    const auto from = static_cast<double>(resizing.from[axis + 2]);
    const auto to = static_cast<double>(resizing.to[axis + 2]);
    if (scale == 0 || (from * scale == to &&
                       static_cast<float>(1 / scale) == static_cast<float>(from) / static_cast<float>(to)))
      continue;
    std::ranges::copy_backward(resizing.scales, scales.end());
  }
  return scales;
}

template <class Test>
bool any_element(const Tensor& tensor, const Test& test) {
  const Tensor dense = tensor.contiguous();
  return visit_real(dense.dtype(), [&]<class T>(T) {
    return std::ranges::any_of(std::span(dense.data<T>(), dense.count()),
                               [&](T value) { return test(static_cast<double>(value)); });
  });
}

// From 2^126, where the difference of two values may overflow. It is a plain loop over bits so that it is
// vectorised.
bool has_huge_float(const Tensor& dense) {
  std::int32_t largest = 0;
  for (const float value : std::span(dense.data<float>(), dense.count()))
    largest = std::max(largest, std::bit_cast<std::int32_t>(value) & INT32_MAX);
  return largest >= std::bit_cast<std::int32_t>(0x1p126F);
}

// The 950 steps by 1 / float(scale), where the contract rounds after it divides.
bool steps_agree(const Resizing& resizing, UpsampleMode mode) {
  if (scales_of(resizing)[2] == 0) return true;
  for (std::size_t axis = 2; axis < resizing.from.size(); ++axis) {
    const UpsampleAxis ours{mode, resizing.from[axis], resizing.to[axis], resizing.scales[axis - 2]};
    const AxisMap map = upsample_map(ours, DType::float32);
    const float step = 1.0F / static_cast<float>(ours.scale);
    const float centre = mode == UpsampleMode::nearest_exact ? 0.5F : 0;
    for (Index output = 0; output < ours.output_size; ++output) {
      const auto read = static_cast<Index>((static_cast<float>(output) + centre) * step);
      if (std::min(read, ours.input_size - 1) != map.taps(output).begin) return false;
    }
  }
  return true;
}

// The A2 has a second kernel for Nearest2dBackward, which takes no scales.
bool has_small_planes(const Shape& shape) {
  return shape.size() == 4 && (shape[2] < 8 || shape[3] < 16 || shape[1] > 6 * shape[2] * shape[3]);
}

std::string resizing_objection(const Resizing& resizing, UpsampleMode mode, Chip chip) {
  const auto& [from, to, scales] = resizing;
  if (std::max(std::ranges::max(from), std::ranges::max(to)) > 1 << 20) return "an extent is above 2^20";
  const bool planes = from.size() == 4;
  if (planes && mode != UpsampleMode::nearest_exact && scales_of(resizing)[2] != 0 && chip != Chip::a2 &&
      chip != Chip::ascend950) {
    return "this chip ignores the scales of that operator";
  }
  for (std::size_t axis = 2; axis < from.size() && mode == UpsampleMode::linear; ++axis) {
    if (from[axis] > 50 * to[axis] || (!scales.empty() && scales[axis - 2] > 50))
      return "an axis changes by a factor above 50";
  }
  return "";
}

// The device sums outputs from ceil(i * m) up to ceil((i + 1) * m), and in float32 those are not always the
// ones that read input i.
bool cells_agree(const Resizing& resizing) {
  const bool scaled = scales_of(resizing)[2] != 0;
  for (std::size_t axis = 2; axis < resizing.from.size(); ++axis) {
    const Index from = resizing.from[axis];
    const Index to = resizing.to[axis];
    const double scale = scaled ? resizing.scales[axis - 2] : 0;
    const float factor =
        scaled ? static_cast<float>(scale) : static_cast<float>(to) / static_cast<float>(from);
    const AxisMap map = upsample_map({UpsampleMode::nearest, from, to, scale}, DType::float32);
    const auto start = [&](Index input) {
      return static_cast<Index>(std::ceil(static_cast<float>(input) * factor));
    };
    for (Index output = 0; output < to; ++output) {
      if (output < start(map.taps(output).begin) || output >= start(map.taps(output).end)) return false;
    }
  }
  return true;
}

std::string objection_to(const Upsample& call, Chip chip) {
  if (call.mode == UpsampleMode::linear && call.axes == 2 && call.self.dtype() == DType::float64) {
    return "UpsampleBilinear2d rounds float64 to float32";
  }
  std::string reason = resizing_objection(resizing_of(call), call.mode, chip);
  const bool may_differ =
      call.mode != UpsampleMode::linear && (chip == Chip::ascend950 || chip == Chip::unknown);
  if (!reason.empty() || !may_differ || steps_agree(resizing_of(call), call.mode)) return reason;
  return "at this scale the chip may pick other voxels";
}

std::string objection_to(const UpsampleBackward& call, Chip chip) {
  const Resizing resizing = resizing_of(call);
  if (chip == Chip::a2 && scales_of(resizing)[2] != 0 &&
      (has_small_planes(resizing.from) || has_small_planes(resizing.to)))
    return "this chip ignores the scales of that operator on small planes";
  std::string reason = resizing_objection(resizing, call.mode, chip);
  if (!reason.empty() || call.mode != UpsampleMode::nearest || cells_agree(resizing)) return reason;
  return "at this ratio the NPU adds some samples to the neighbouring voxel";
}

std::string objection_to(const Var& call, Chip /*chip*/) {
  if (call.self.rank() == 0) return "the input has no axis";
  return call.correction >= call.self.count() / call.out.count() ? "the correction is not below the count"
                                                                 : "";
}

std::string scalar_objection(const Scalar& scalar, const Tensor& tensor) {
  return matching_element(scalar, tensor.dtype()) ? "" : "the value is not one of the tensor's dtype";
}

std::string objection_to(const IsInScalarTensor& call, Chip /*chip*/) {
  return scalar_objection(*call.element, call.test_elements);
}

std::string objection_to(const IsInTensorScalar& call, Chip /*chip*/) {
  return scalar_objection(*call.test_element, call.element);
}

std::string objection_to(const KlDiv& call, Chip chip) {
  const auto doubtful = [&](double target) { return target < 0 || (target == 0 && chip != Chip::ascend950); };
  return !call.log_target && any_element(call.target, doubtful) ? "the target is not above 0 everywhere" : "";
}

std::string objection_to(const Linspace& call, Chip /*chip*/) {
  if (!std::isfinite(call.start->real.to_double()) || !std::isfinite(call.end->real.to_double()))
    return "an end is NaN or infinite";
  return is_integer(call.out.dtype()) || call.out.dtype() == DType::float64
             ? "the NPU rounds a Linspace of integers or float64 differently"
             : "";
}

std::string objection_to(const auto& /*call*/, Chip /*chip*/) {
  return "";
}

std::string upsample_name(UpsampleMode mode, int axes) {
  const std::array modes{"Nearest", "NearestExact", axes == 2 ? "Bilinear" : "Trilinear"};
  return text("Upsample{}{}d", modes.at(std::to_underlying(mode)), axes);
}

}  // namespace

Operation operation_of(const Call& call) {
  return std::visit<Operation>(
      Overloaded{
          [](const Upsample& c) { return Operation{upsample_name(c.mode, c.axes), {c.self}, {c.out}}; },
          [](const UpsampleBackward& c) {
            return Operation{upsample_name(c.mode, c.axes) + "Backward", {c.grad_out}, {c.grad_input}};
          },
          [](const AdaptiveAvgPool& c) {
            return Operation{text("AdaptiveAvgPool{}d", c.axes), {c.self}, {c.out}};
          },
          [](const AdaptiveMaxPool& c) {
            return Operation{text("AdaptiveMaxPool{}d", c.axes), {c.self}, {c.out, c.indices}};
          },
          [](const Var& c) { return Operation{"VarCorrection", {c.self}, {c.out}}; },
          [](const Kthvalue& c) { return Operation{"Kthvalue", {c.self}, {c.values, c.indices}}; },
          [](const IsInScalarTensor& c) { return Operation{"IsInScalarTensor", {c.test_elements}, {c.out}}; },
          [](const IsInTensorScalar& c) { return Operation{"IsInTensorScalar", {c.element}, {c.out}}; },
          [](const KlDiv& c) { return Operation{"KlDiv", {c.self, c.target}, {c.out}}; },
          [](const KlDivBackward& c) {
            return Operation{"KlDivBackward", {c.self, c.target, c.grad_output}, {c.out}};
          },
          [](const Linspace& c) { return Operation{"Linspace", {}, {c.out}}; },
          [](const GridSample& c) { return Operation{"GridSampler3D", {c.input, c.grid}, {c.out}}; },
          [](const auto&) { return Operation{}; }},
      call);
}

std::string objection(const Call& call, Chip chip) {
  const Operation operation = operation_of(call);
  if (operation.name.empty()) return "CANN has no operator for it";
  std::vector<Tensor> tensors = operation.inputs;
  tensors.append_range(operation.outputs);
  for (const Tensor& tensor : tensors) {
    if (tensor.count() == 0) return "a tensor is empty";
    if (tensor.count() >= INT32_MAX) return "a tensor has 2^31 - 1 elements or more";
    if (tensor.dtype() != operation.dtype() && !is_floating(tensor.dtype())) continue;
    if (std::string reason = dtype_objection(operation.name, tensor.dtype(), chip); !reason.empty())
      return reason;
  }
  return std::visit([&](const auto& each) { return objection_to(each, chip); }, call);
}

std::string value_objection(const Tensor& input) {
  if (!is_floating(input.dtype())) return "";
  const auto is_doubtful = [](const Tensor& part) {
    return part.dtype() == DType::float32
               ? has_huge_float(part.contiguous())
               : any_element(part, [](double value) { return !std::isfinite(value); });
  };
  return std::ranges::any_of(chunks(input, 1 << 18), is_doubtful)
             ? "the data has NaN, infinite or nearly infinite values, which chips treat differently"
             : "";
}

std::array<double, 3> scales_for(const Upsample& call) {
  return scales_of(resizing_of(call));
}

std::array<double, 3> scales_for(const UpsampleBackward& call) {
  return scales_of(resizing_of(call));
}

}  // namespace voxscope::ascend
