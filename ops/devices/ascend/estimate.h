#pragma once

#include "ops/contract/backend.h"

namespace voxscope::ascend {

/// What some work is expected to take on each side. The host's rates are rough measurements, and the NPU's
/// are assumptions: `voxscope selftest --time` sets both beside the clock.
class Estimate {
 public:
  /// It looks at shapes only, and counts no copies.
  void add(const Call& call);
  void add_copies(Index uploaded_bytes, Index downloaded_bytes);

  double cpu_seconds(int threads) const { return cpu_seconds_ / threads; }
  /// With the copies and all that the host does.
  double npu_seconds() const { return host_seconds_ + device_seconds_; }
  /// Why the NPU is not worth it, or nothing.
  std::string objection(int threads) const;

 private:
  double cpu_seconds_ = 0;
  double host_seconds_ = 0;
  double device_seconds_ = 0;
  Index copied_bytes_ = 0;
};

/// Of one call whose tensors are all on the host.
Estimate estimate_of(const Call& call);

}  // namespace voxscope::ascend
