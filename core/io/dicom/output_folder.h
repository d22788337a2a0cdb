#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "core/io/files/file_lock.h"
#include "core/io/files/output_file.h"

namespace voxscope::dicom {

/// The Implementation Class UID of the files that Voxscope writes, by which it knows them again.
constexpr std::string_view own_implementation = "2.25.262264702512640165640091881056578050385";

/// A series' folder, which appears whole or not at all. Until `commit`, whatever is at the path stays as it
/// was. What a killed write of it left behind is removed.
class OutputFolder {
 public:
  OutputFolder(const std::filesystem::path& path, Overwrite overwrite, const Context& context);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// Adds the next slice's file.
  void add(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  Overwrite overwrite_;
  std::optional<FileLock> lock_;
  /// What is to be removed from `temporary_` at the end: ours until `commit`, and then the earlier series.
  std::vector<std::filesystem::path> names_;
};

/// The names of the files that writing a series to `folder` would replace. Refuses to replace anything else.
std::vector<std::filesystem::path> files_to_replace(const std::filesystem::path& folder, Overwrite overwrite);

}  // namespace voxscope::dicom
