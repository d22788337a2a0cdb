#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/data/context.h"

namespace voxscope::cli {

/// Results go to standard output; progress and warnings go to standard error.
class Console {
 public:
  /// `work` holds the stop token and the resources of every task.
  Console(bool quiet, Context work);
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
  Context work_;
  std::unique_ptr<Bar> bar_;
};

/// With options as flags, and nothing that could steer a terminal.
std::string for_terminal(const std::string& message);

}  // namespace voxscope::cli
