#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/data/context.h"

namespace voxscope::cli {

/// Results go to standard output; progress and warnings go to standard error.
class Console {
 public:
  Console(bool quiet, std::stop_token stop);
  ~Console();

  /// Stops on Ctrl+C and, on a terminal, shows a progress bar until the next message.
  Context task(const std::string& title);

  /// What the command was asked for, even when quiet.
  void result(const std::string& words);
  /// A line about what was done.
  void note(const std::string& line);
  /// A line about how far the work is, for logs as well as terminals.
  void progress_line(const std::string& line);
  void error(const std::string& message);
  /// Even when quiet, since a result may not be what was expected.
  void warn(const std::string& subject, const std::vector<std::string>& warnings);

 private:
  struct Bar;

  bool quiet_;
  std::stop_token stop_;
  std::unique_ptr<Bar> bar_;
};

/// A token that Ctrl+C, a hang-up or a request to terminate stops.
std::stop_token stop_on_signals();

}  // namespace voxscope::cli
