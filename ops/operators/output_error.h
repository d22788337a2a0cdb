#pragma once

#include "ops/contract/backend.h"

// Whether a kernel's output is right, for the self-test and for anyone's kernel.
namespace voxscope {

/// Whether it only picks or tests values, so that its outputs have no rounding error.
bool picks(const Call& call);

struct OutputError {
  /// The largest difference, as a share of the scale. Infinite if NaN or infinity does not match.
  double share = 0;
  /// The row-major place of that difference.
  Index worst = 0;
  /// The largest difference that is right.
  double allowed = 0;
  bool is_wrong = false;
};

/// For tensors of one dtype and count. The scale is the largest value expected, or `least_scale`.
OutputError output_error(const Tensor& actual, const Tensor& expected, bool exact, double least_scale = 1);

/// Rounding errors follow the size of a sum's terms, which may cancel. So the least scale of an output is
/// what the same call makes of the `magnitudes` of its inputs.
std::vector<Tensor> magnitudes(const std::vector<Tensor>& inputs);
double least_scale(const std::vector<Tensor>& inputs, const Tensor& output_of_magnitudes);

/// Changes each index that a call has computed to that of `indices`, where both are of equal values.
void accept_ties(const Call& computed, const Tensor& indices);

}  // namespace voxscope
