#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace voxscope::testing {

/// A parser to fuzz. It may accept bytes or refuse them with an Error, and anything else is a finding.
struct FuzzTarget {
  /// Each must be accepted.
  std::function<std::vector<std::string>()> seeds;
  std::function<void(std::string_view bytes)> parse;
};

/// By name. Each fuzzing program defines its own.
std::map<std::string, FuzzTarget> fuzz_targets();

/// Makes a finding of a law that an accepted input breaks.
void require(bool holds, const char* law);

}  // namespace voxscope::testing
