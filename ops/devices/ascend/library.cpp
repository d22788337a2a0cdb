#include "ops/devices/ascend/library.h"

#include <cstdlib>

#include "core/base/platform/process.h"
#include "core/data/error.h"

namespace voxscope::ascend {
namespace {

namespace fs = std::filesystem;

constexpr auto emulator_symbol = "voxscopeEmulatorLiveObjects";

fs::path folder_in(const char* variable) {
  const char* root = std::getenv(variable);
  return root != nullptr && *root != '\0' ? fs::path(root) / "lib64" : fs::path();
}

// CANN's libraries get the global scope that linking would give them. The emulator's names stay out of it,
// where they would take the place of CANN's.
void* open_library(const fs::path& file, std::string& problem) {
  const auto loaded = platform::load_library(file);
  if (!loaded) {
    // A library that is there but lacks one of its own says more than one that is absent.
    if (problem.empty() && !loaded.error().starts_with(file.string() + ": cannot open"))
      problem = loaded.error();
    return nullptr;
  }
  const bool emulated = platform::find_symbol(*loaded, emulator_symbol) != nullptr;
  return emulated ? *loaded : platform::load_library(file, true).value_or(nullptr);
}

}  // namespace

std::vector<fs::path> cann_folders() {
  if (const fs::path chosen = folder_in("VOXSCOPE_CANN"); !chosen.empty()) return {chosen};
  std::vector<fs::path> folders{folder_in("ASCEND_HOME_PATH"), folder_in("ASCEND_TOOLKIT_HOME")};
  std::erase(folders, fs::path());
  folders.append_range(std::vector<fs::path>{"", "/usr/local/Ascend/cann/lib64",
                                             "/usr/local/Ascend/ascend-toolkit/latest/lib64"});
  return folders;
}

fs::path emulator_folder() {
  if (fs::path chosen = folder_in("VOXSCOPE_EMULATOR"); !chosen.empty()) return chosen;
  return platform::program_path().parent_path().parent_path().concat("/lib/cann-emulator/lib64");
}

Library load_library(const std::vector<fs::path>& folders) {
  std::string problem;
  for (const fs::path& folder : folders) {
    std::vector<void*> handles;
    const auto add = [&](const char* file) {
      void* handle = open_library(folder / file, problem);
      if (handle != nullptr) handles.push_back(handle);
      return handle != nullptr;
    };
    if (!add("libacl_rt.so") && !add("libascendcl.so")) continue;
    if (!add("libnnopbase.so")) continue;
    problem.clear();
    // The split libraries must not be mixed with the single one that they replace.
    if (add("libopapi_math.so")) {
      add("libopapi_nn.so");
      add("libopapi_cv.so");
    } else if (!add("libopapi.so")) {
      for (const char* file : {"libaclnn_ops_infer.so", "libaclnn_ops_train.so", "libaclnn_math.so"})
        add(file);
    }
    const auto find = [handles](const std::string& symbol) -> void* {
      for (void* handle : handles) {
        if (void* address = platform::find_symbol(handle, symbol)) return address;
      }
      return nullptr;
    };
    return {find, problem};
  }
  fail(ErrorCode::system, "{}",
       problem.empty() ? "CANN's libraries are not found" : "CANN does not load: " + problem);
}

bool is_emulator(const Library& library) {
  return library.find(emulator_symbol) != nullptr;
}

}  // namespace voxscope::ascend
