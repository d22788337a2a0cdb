#include "app/cli/terminal.h"

#include <cmath>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <utility>

#include "app/cli/program.h"
#include "core/base/platform/process.h"
#include "core/data/error.h"

namespace voxscope::cli {

struct Terminal::Bar {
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

Terminal::Terminal(bool quiet, bool as_json, Context work)
    : quiet_(quiet), as_json_(as_json), work_(std::move(work)) {}

Terminal::~Terminal() = default;

Context Terminal::task(const std::string& title) {
  bar_.reset();
  Context context = work_;
  if (quiet_ || !platform::errors_go_to_terminal()) return context;
  context.progress = [this, title](double done) {
    if (!bar_) bar_ = std::make_unique<Bar>(title);
    bar_->show(done);
  };
  return context;
}

void Terminal::print(const std::string& words) {
  bar_.reset();
  if (!(std::cout << for_terminal(words) << std::flush))
    fail(ErrorCode::system, "standard output cannot be written");
}

void Terminal::reply(const std::function<Json()>& json, const std::function<std::string()>& words) {
  if (as_json_ || words) print(as_json_ ? to_text(json()) : words());
}

void Terminal::note(const std::string& line) {
  if (!quiet_ && !as_json_) print(line + '\n');
}

void Terminal::progress(const std::string& line) {
  bar_.reset();
  if (!quiet_) std::cerr << for_terminal(line) << '\n';
}

void Terminal::error(const std::string& message) {
  bar_.reset();
  std::cerr << "voxscope: error: " << for_terminal(message) << '\n';
}

void Terminal::notify(const Notices& notices) {
  bar_.reset();
  for (const Notice& notice : notices) {
    if (notice.kind().severity == Severity::info) {
      progress("voxscope: note: " + notice.text);
    } else {
      std::cerr << for_terminal(text("voxscope: warning: {}\n", notice.text));
    }
  }
}

bool Terminal::guard_mapping(const std::string& path) {
  platform::exit_if_mapped_file_is_cut(text("voxscope: error: {}: the file changed or its disk failed while "
                                            "it was being read; run the command again\n",
                                            for_terminal(path)),
                                       could_not_run);
  return true;
}

std::string for_terminal(const std::string& message) {
  return printable(with_options_spelt(message, as_flag));
}

}  // namespace voxscope::cli
