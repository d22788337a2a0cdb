#pragma once

#include <memory>

#include "ops/ascend/library.h"
#include "ops/contract/backend.h"

namespace voxscope::ascend {

/// Starts device 0 of that CANN, or throws the reason. The back end is named after its chip, or "emulator",
/// and is safe to share between threads. Destroy it before `main` returns: CANN may crash in a later
/// shutdown. It has been tested on the emulator, and not on hardware.
std::unique_ptr<Backend> open_backend(const Library& library);

}  // namespace voxscope::ascend
