#pragma once

#include <array>

#include "core/data/tensor.h"
#include "ops/devices/ascend/session.h"

namespace voxscope::ascend {

/// Copies between the host and the device through a few pinned buffers, so that the host fills or empties one
/// while the device moves another. Both tensors have one shape and dtype. The device's is dense, and the
/// host's has any strides.
class Staging {
 public:
  explicit Staging(Session& session);

  /// Returns once `host` has been read. The copy ends later, and before any work that is launched after it.
  void upload(const Tensor& host, const Tensor& device);
  /// Waits for the work that was launched before it.
  void download(const Tensor& device, const Tensor& host);

 private:
  struct Slot {
    Owned memory;
    /// Recorded after the slot's latest copy.
    Owned event;
    bool busy = false;
  };

  Slot& next_slot();
  void start_copy(Slot& slot, void* to, const void* from, Index bytes, aclrtMemcpyKind kind);
  void await(Slot& slot);

  Session& session_;
  std::array<Slot, 4> slots_;
  std::size_t turn_ = 0;
};

}  // namespace voxscope::ascend
