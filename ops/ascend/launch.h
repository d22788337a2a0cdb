#pragma once

#include "ops/ascend/session.h"
#include "ops/contract/backend.h"

namespace voxscope::ascend {

/// Runs a call that has no `objection`: uploads, both phases, the wait, and downloads. Whether it returns or
/// throws, nothing of the call is left on the device.
void launch(Session& session, const Call& call);

}  // namespace voxscope::ascend
