#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "core/data/tensor.h"
#include "ops/devices/ascend/session.h"

namespace voxscope::ascend {

/// The device's buffers. Allocating is slow, so one that no tensor refers to is kept and given out again.
/// That needs no wait, since the one stream runs its old work before its new. Only `block_of` may leave the
/// session's thread.
class DeviceMemory {
 public:
  explicit DeviceMemory(Session& session) : session_(session) {}

  /// A dense tensor whose addresses are the device's. The host may take views of it, and never its elements.
  Tensor allocate(DType dtype, const Shape& shape);

  struct Block {
    std::byte* base = nullptr;
    Index bytes = 0;
  };
  /// Nothing for a tensor on the host.
  std::optional<Block> block_of(const Tensor& tensor) const;

  /// With the buffers that are only kept.
  Index free_bytes() const;
  /// Gives those back to CANN.
  void release_idle();

 private:
  struct Buffer {
    Owned memory;
    Index bytes = 0;
    std::weak_ptr<std::byte> user;
  };

  Buffer& buffer_for(Index bytes);
  Index idle_bytes() const;

  Session& session_;
  /// Held to change which buffers there are, and by other threads to look at them.
  mutable std::mutex mutex_;
  std::map<std::byte*, Buffer> buffers_;
};

}  // namespace voxscope::ascend
