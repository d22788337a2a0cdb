#pragma once

#include "ops/operators/operator_spec.h"

namespace voxscope::ascend {

/// A call of the kind that filters make, which the device computes with several operators.
struct StepSample {
  /// In lower case, unlike an operator's.
  std::string name;
  Tensor input;
  PreparedCall prepared;
};

/// One for each way of lowering, on a volume of a number dtype with sides of about `side`, which is at
/// least 6.
std::vector<StepSample> step_samples(DType dtype, Index side);

}  // namespace voxscope::ascend
