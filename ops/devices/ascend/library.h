#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace voxscope::ascend {

struct Library {
  /// The address of one of CANN's functions, or null.
  std::function<void*(const std::string& symbol)> find;
  /// The loader's words for a library that is there and did not load, so that its operators are missing.
  std::string problem;
};

/// Where CANN's libraries may be, best first. An empty path leaves it to the system's loader.
std::vector<std::filesystem::path> cann_folders();

/// VOXSCOPE_EMULATOR/lib64, or the emulator's folder beside the program's.
std::filesystem::path emulator_folder();

/// Opens every library from the first folder that has the runtime, or throws the reason. They are never
/// closed, since they own thread-local state.
Library load_library(const std::vector<std::filesystem::path>& folders);

/// By what it exports and not by where it was found, so that it cannot pass for an NPU.
bool is_emulator(const Library& library);

}  // namespace voxscope::ascend
