#pragma once

#include "ops/contract/backend.h"

// How the general calls of filters become CANN's operators. Whatever those cannot compute as the CPU does
// throws the reason.
namespace voxscope::ascend {

/// The refusals that hold for every chip and every part of an image.
void require_lowering(const Call& call);

/// Runs a valid call as operators on `device`. What lies between them is done on the host.
void run_lowered(const Backend& device, const Call& call, const Context& context);

}  // namespace voxscope::ascend
