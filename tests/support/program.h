#pragma once

#include <filesystem>
#include <string>

namespace voxscope::testing {

struct Finished {
  /// The exit code, or 128 plus the signal that ended it.
  int code = 0;
  std::string out;
  std::string err;
};

/// Runs a line of bash in `folder`, with the built programs first on PATH.
Finished run_shell(const std::filesystem::path& folder, const std::string& line);

}  // namespace voxscope::testing
