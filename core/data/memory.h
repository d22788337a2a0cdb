#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/data/dtype.h"

namespace voxscope {

/// The machine's memory in bytes, or the container's share if that is less.
Index memory_limit();

/// Refuses `what` unless it fits. `bytes` is a double so that an absurd size cannot overflow on the way here.
void require_memory(double bytes, const std::string& what);

/// Uninitialised bytes, aligned for any vector.
std::shared_ptr<std::byte> allocate_bytes(Index count);

}  // namespace voxscope
