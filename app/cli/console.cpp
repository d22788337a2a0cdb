#include "app/cli/console.h"

#include <cmath>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <utility>

#include "core/base/platform/process.h"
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

Console::Console(bool quiet, Context work) : quiet_(quiet), work_(std::move(work)) {}

Console::~Console() = default;

Context Console::task(const std::string& title) {
  bar_.reset();
  Context context = work_;
  if (quiet_ || !platform::errors_go_to_terminal()) return context;
  context.progress = [this, title](double done) {
    if (!bar_) bar_ = std::make_unique<Bar>(title);
    bar_->show(done);
  };
  return context;
}

void Console::result(const std::string& words) {
  bar_.reset();
  if (!(std::cout << for_terminal(words) << std::flush))
    fail(ErrorCode::system, "standard output cannot be written");
}

void Console::note(const std::string& line) {
  if (!quiet_) result(line + '\n');
}

void Console::progress_line(const std::string& line) {
  bar_.reset();
  if (!quiet_) std::cerr << for_terminal(line) << '\n';
}

void Console::error(const std::string& message) {
  bar_.reset();
  std::cerr << "voxscope: error: " << for_terminal(message) << '\n';
}

void Console::warn(const std::string& subject, const std::vector<std::string>& warnings) {
  bar_.reset();
  for (const std::string& warning : warnings) {
    std::cerr << for_terminal(
        text("voxscope: warning: {}{}\n", subject.empty() ? "" : subject + ": ", warning));
  }
}

std::string for_terminal(const std::string& message) {
  return printable(with_options_spelt(message, as_flag));
}

}  // namespace voxscope::cli
