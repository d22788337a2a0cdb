#pragma once

namespace voxscope::platform {

/// Whether this process was forked from the one that loaded Voxscope, and so has none of its other threads.
bool is_forked();

}  // namespace voxscope::platform
