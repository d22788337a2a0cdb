#pragma once

#include "app/library/command.h"

namespace voxscope::cli {

/// Results go to standard output; progress and notices go to standard error. Warnings are shown even when
/// quiet, since a result may not be what was expected.
class Terminal : public Console {
 public:
  /// `work` holds the stop token and the resources of every task.
  Terminal(bool quiet, bool as_json, Context work);
  ~Terminal() override;

  /// Stops on Ctrl+C and, on a terminal, shows a progress bar until the next message.
  Context task(const std::string& title) override;
  void reply(const std::function<Json()>& json, const std::function<std::string()>& words) override;
  void notify(const Notices& notices) override;
  void note(const std::string& line) override;
  void progress(const std::string& line) override;
  void error(const std::string& message) override;
  bool guard_mapping(const std::string& path) override;

 private:
  struct Bar;

  void print(const std::string& words);

  bool quiet_;
  bool as_json_;
  Context work_;
  std::unique_ptr<Bar> bar_;
};

/// With options as flags, and nothing that could steer a terminal.
std::string for_terminal(const std::string& message);

}  // namespace voxscope::cli
