#include "app/cli/console.h"

#include <semaphore.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <thread>
#include <utility>

#include "core/data/error.h"

namespace voxscope::cli {

struct Console::Bar {
  explicit Bar(const std::string& title) {
    namespace option = indicators::option;
    bar.set_option(option::PrefixText{title + " "});
    bar.set_option(option::BarWidth{30});
    bar.set_option(option::ShowPercentage{true});
    bar.set_option(option::ShowRemainingTime{true});
  }
  ~Bar() { std::cerr << "\r\033[K" << std::flush; }

  // Never 100, at which the bar would keep its line.
  void show(double done) { bar.set_progress(std::min<std::size_t>(99, std::lround(100 * done))); }

  indicators::ProgressBar bar{indicators::option::Stream{std::cerr}};
};

Console::Console(bool quiet, std::stop_token stop) : quiet_(quiet), stop_(std::move(stop)) {}

Console::~Console() = default;

Context Console::task(const std::string& title) {
  bar_.reset();
  if (quiet_ || isatty(STDERR_FILENO) == 0) return {.stop = stop_};
  return {.stop = stop_, .progress = [this, title](double done) {
            if (!bar_) bar_ = std::make_unique<Bar>(title);
            bar_->show(done);
          }};
}

void Console::result(const std::string& words) {
  bar_.reset();
  if (!(std::cout << printable(words) << std::flush))
    fail(ErrorCode::system, "standard output cannot be written");
}

void Console::note(const std::string& line) {
  if (!quiet_) result(line + '\n');
}

void Console::progress_line(const std::string& line) {
  bar_.reset();
  if (!quiet_) std::cerr << printable(line) << '\n';
}

void Console::error(const std::string& message) {
  bar_.reset();
  std::cerr << "voxscope: error: " << printable(message) << '\n';
}

void Console::warn(const std::string& subject, const std::vector<std::string>& warnings) {
  bar_.reset();
  for (const std::string& warning : warnings) {
    std::cerr << printable(text("voxscope: warning: {}{}\n", subject.empty() ? "" : subject + ": ", warning));
  }
}

std::stop_token stop_on_signals() {
  // A file-size limit should be an error from write(), as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  // A handler may post a semaphore but not request a stop, so a thread passes the signal on.
  static sem_t signalled;
  sem_init(&signalled, 0, 0);
  const std::stop_source stop;
  std::thread([=] {
    while (sem_wait(&signalled) != 0) {
    }
    stop.request_stop();
  }).detach();

  struct sigaction action{};
  action.sa_handler = [](int) { sem_post(&signalled); };
  action.sa_flags = SA_RESTART | SA_RESETHAND;  // A second signal ends the process at once.
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    // Under nohup, or in the background of a script, some are meant to be ignored.
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
  return stop.get_token();
}

}  // namespace voxscope::cli
