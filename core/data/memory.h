#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/data/dtype.h"

namespace voxscope {

/// What one slab of an image takes. A few of them are part of the program's own needs, whatever the limit.
constexpr Index slab_bytes = Index{16} << 20;

/// The bytes that images may take: three quarters of the machine's or the container's memory, unless it is
/// set.
Index memory_limit();
/// For the whole process. More than the machine has counts as all that it has.
void set_memory_limit(Index bytes);

/// Refuses `what` unless it fits. `bytes` is a double so that an absurd size cannot overflow on the way here.
void require_memory(double bytes, const std::string& what);

/// Whether an image of this size should be kept in memory: half of the limit is for all those that are.
bool has_room_to_hold(double bytes);

/// Uninitialised bytes, aligned for any vector.
std::shared_ptr<std::byte> allocate_bytes(Index count);

}  // namespace voxscope
