#include "core/base/platform/process.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

namespace voxscope::platform {
namespace {

std::stop_source interrupted;
struct sigaction hosts_action;

// Nothing waits on the token with a callback, so the request is only an atomic exchange.
void on_interrupt(int number) {
  hosts_action.sa_handler(number);
  interrupted.request_stop();
}

}  // namespace

Interruption::Interruption() {
  if (syscall(SYS_gettid) != getpid()) return;
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN || (action.sa_flags & SA_SIGINFO) != 0)
    return;
  installed_ = action.sa_handler != on_interrupt;
  if (installed_) {
    if (interrupted.stop_requested()) interrupted = {};
    hosts_action = action;
    action.sa_handler = on_interrupt;
    sigaction(SIGINT, &action, nullptr);
  }
  token_ = interrupted.get_token();
}

Interruption::~Interruption() {
  if (installed_) sigaction(SIGINT, &hosts_action, nullptr);
}

}  // namespace voxscope::platform
