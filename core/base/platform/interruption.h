#pragma once

#include <stop_token>

namespace voxscope::platform {

/// For a guest in a program that handles Ctrl+C itself. While this lives on the main thread, Ctrl+C stops the
/// token and then goes on to the program's handler. On another thread, the token never stops.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  const std::stop_token& token() const { return token_; }

 private:
  std::stop_token token_;
  bool installed_ = false;
};

}  // namespace voxscope::platform
