// Preloaded into a program, this kills it in the write that passes its limit on the size of a file.

#define _GNU_SOURCE
#include <signal.h>

static void die(int number) {
  (void)number;
  raise(SIGKILL);
}

// The programs ask to ignore SIGXFSZ, so that the write fails instead.
sighandler_t signal(int number, sighandler_t handler) {
  const struct sigaction action = {.sa_handler = number == SIGXFSZ ? die : handler};
  struct sigaction old;
  return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}
