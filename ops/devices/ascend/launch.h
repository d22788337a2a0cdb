#pragma once

#include "ops/contract/backend.h"
#include "ops/devices/ascend/device_memory.h"
#include "ops/devices/ascend/helpers.h"
#include "ops/devices/ascend/staging.h"

namespace voxscope::ascend {

/// All that is held of a started device. It is made, used and destroyed on one thread.
struct Runtime {
  Runtime(const Library& library, int32_t device) : session(library, device) {}
  ~Runtime() { session.settle(); }

  Tensor uploaded(const Tensor& host, const ByteCounts& counts);
  /// From a dense tensor.
  void download(const Tensor& device, const Tensor& host, const ByteCounts& counts);

  Session session;
  DeviceMemory memory{session};
  Staging staging{session};
};

/// Queues a call that has no `objection`. Inputs on the host are uploaded first, and outputs there are waited
/// for.
void launch(Runtime& runtime, const Call& call, const ByteCounts& counts);
void launch(Runtime& runtime, const HelperCall& call);

}  // namespace voxscope::ascend
