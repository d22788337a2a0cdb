#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include "core/pipeline/pipeline.h"

namespace voxscope {

/// The files beside an image that belong to it, and exist: its gradients, and the names of its labels.
std::vector<std::filesystem::path> side_files_of(const std::filesystem::path& image);

/// The files that a command or a batch reads and writes, so that no output takes the place of an input or of
/// another output, whatever `force` says.
class FilePlan {
 public:
  /// With its side files.
  void reads(const std::filesystem::path& input);
  void reads(Pipeline steps);

  /// Refuses an input, and a file that is in the plan already.
  void writes(const std::filesystem::path& output);
  /// Refuses an input. For a side file, which is known only once its image is.
  void require_unread(const std::filesystem::path& output) const;

 private:
  std::set<std::filesystem::path> read_;
  std::set<std::filesystem::path> written_;
};

}  // namespace voxscope
