#pragma once

#include <atomic>
#include <vector>

#include "core/data/tensor.h"

namespace voxscope::ascend {

/// The small operators that go between the contract's, as CANN names them.
enum class Helper { cast, index_select, add, mul, ge_tensor, s_where, reduce_sum };

/// All of its tensors are on the device.
struct HelperCall {
  Helper helper = Helper::cast;
  std::vector<Tensor> inputs;
  Tensor out;
  /// The axis of `index_select`, or what `add` multiplies its second input by.
  Index number = 0;
};

/// Where to count the bytes that go to the device and back. Either may be null.
struct ByteCounts {
  std::atomic<Index>* uploaded = nullptr;
  std::atomic<Index>* downloaded = nullptr;
};

}  // namespace voxscope::ascend
