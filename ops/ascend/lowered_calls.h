#pragma once

#include "ops/contract/backend.h"

// The general calls that have a form as operators. Each has passed `require_lowering`.
namespace voxscope::ascend {

/// The two sides of a lowered call.
struct Lowering {
  const Backend& device;
  const Context& context;

  void run(const Call& call) const { execute(device, call, context); }
  void cast(const Tensor& from, const Tensor& to) const;
  /// Contiguous.
  Tensor as(DType dtype, const Tensor& tensor) const;
};

[[noreturn]] void decline(const std::string& reason);

void lower(const MapAxes& call, const Lowering& on);
void lower(const SamplePoints& call, const Lowering& on);
void lower(const WindowMax& call, const Lowering& on);

void lower(const KthOverAxes& call, const Lowering& on);
void lower(const WindowKth& call, const Lowering& on);
void lower(const WindowVar& call, const Lowering& on);
void lower(const IsInSet& call, const Lowering& on);

}  // namespace voxscope::ascend
