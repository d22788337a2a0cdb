#pragma once

#include <stdexcept>
#include <string>

#include "core/base/options.h"
#include "core/base/text.h"

namespace voxscope {

enum class ErrorCode {
  missing_argument,
  bad_argument,
  bad_file,   ///< The bytes were read, and are wrong or unsupported.
  system,     ///< The operating system refused.
  too_large,  ///< Beyond a stated limit or the machine's memory.
  cancelled,
};

/// The one exception. Its message says what was wrong and what would work, which may be an `option`.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <class... Args>
[[noreturn]] void fail(ErrorCode code, std::format_string<const Args&...> pattern, const Args&... arguments) {
  throw Error(code, text(pattern, arguments...));
}

/// Runs `work`, and puts "`place`: " before the message of any Error that leaves it.
template <class Work>
auto within(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.code(), place + ": " + error.what());
  }
}

}  // namespace voxscope
