#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace voxscope::platform {

/// Runs a program to its end, with no shell between. Returns whether it started and exited with 0.
bool run_program(const std::filesystem::path& program, std::vector<std::string> arguments);

}  // namespace voxscope::platform
