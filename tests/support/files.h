#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace voxscope::testing {

/// A new folder that is removed with all it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  /// Writes a file and returns its path.
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;
  /// Sorted, hidden files included.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

std::string file_bytes(const std::filesystem::path& path);

/// While it lives, a write that takes a file past `bytes` fails, here and in child processes.
class FullDisk {
 public:
  explicit FullDisk(int bytes);
  ~FullDisk();
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
};

std::filesystem::path project_folder();

/// The optional folder of real and awkward files: VOXSCOPE_CORPUS, or `shared` beside the project.
std::filesystem::path corpus_folder();

}  // namespace voxscope::testing
