#pragma once

#include "ops/devices/ascend/npu.h"

// How the general calls of filters become CANN's operators. Whatever those cannot compute as the CPU does
// throws the reason.
namespace voxscope::ascend {

class FirstUseChecks;

/// Tensors on the device have fewer elements, which keeps every index within 32 bits.
constexpr Index most_device_elements = Index{1} << 30;

/// Throws ErrorCode::too_large for more.
void require_device_size(const Shape& shape);

/// A device as one piece of work uses it. What these functions return is dense and on the device.
struct Lowering {
  const Npu& npu;
  const Context& context;
  ByteCounts counts;
  /// Null if the device is trusted.
  const FirstUseChecks* checks = nullptr;
  /// How far the windows of a statistic may be spread out at a time.
  Index scratch_elements = Index{1} << 26;

  /// One of the contract's operators.
  void run(const Call& call) const;

  Tensor allocate(DType dtype, const Shape& shape) const;
  /// `tensor` with its own strides if it is on the device, and else uploaded. Refuses NaN and infinities.
  Tensor resident(const Tensor& tensor) const;
  /// The same values as `dtype`, which holds them.
  Tensor as(DType dtype, const Tensor& tensor) const;
  Tensor constant(DType dtype, const Shape& shape, const std::vector<double>& values) const;
  Tensor constant(double value) const { return constant(DType::float32, {1}, {value}); }

  /// Copies values that the dtype of `to` holds. Either tensor may be anywhere.
  void store(const Tensor& from, const Tensor& to) const;
  /// The same for any values: they are rounded, saturated and counted as by the CPU's Cast.
  void convert(const Tensor& from, const Tensor& to) const;
  void fill(const Tensor& tensor, double value) const;

  Tensor picked(const Tensor& tensor, int axis, const std::vector<double>& indices) const;
  /// These broadcast. Arithmetic is in float32.
  Tensor sum(const Tensor& a, const Tensor& b) const;
  Tensor difference(const Tensor& a, const Tensor& b) const;
  Tensor product(const Tensor& a, const Tensor& b) const;
  Tensor at_least(const Tensor& a, const Tensor& b) const;
  Tensor where(const Tensor& condition, const Tensor& yes, const Tensor& no) const;
};

[[noreturn]] void decline(const std::string& reason);

/// Whether a call only converts or rearranges values, which is no reason to use a device.
bool only_moves(const Call& call);

/// The refusals that hold for every chip and every part of an image.
void require_lowering(const Call& call);

/// Runs a valid call, whose tensors may each be on the host or on the device.
void run_lowered(const Call& call, const Lowering& on);

// Each has passed `require_lowering`.
void lower(const MapAxes& call, const Lowering& on);
void lower(const WindowMax& call, const Lowering& on);
void lower(const SamplePoints& call, const Lowering& on);
void lower(const KthOverAxes& call, const Lowering& on);
void lower(const WindowKth& call, const Lowering& on);
void lower(const WindowVar& call, const Lowering& on);
void lower(const IsInSet& call, const Lowering& on);

}  // namespace voxscope::ascend
