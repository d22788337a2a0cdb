#include "core/base/platform/fork.h"

#include <unistd.h>

namespace voxscope::platform {
namespace {

const pid_t loader = getpid();

}  // namespace

bool is_forked() {
  return getpid() != loader;
}

}  // namespace voxscope::platform
