#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "core/io/image_file.h"

namespace voxscope {

/// For opening many images, from any thread. A DICOM slice stands for its series, and finding that takes a
/// look at every file of its folder, so this remembers which series each belongs to.
class FolderIndex {
 public:
  /// By the UID of their series. Under "" are those that could be part of any.
  using Files = std::map<std::string, std::vector<std::filesystem::path>, std::less<>>;

  /// Null unless it was remembered lately.
  std::shared_ptr<const Files> files_in(const std::filesystem::path& folder) const;
  void remember(const std::filesystem::path& folder, Files files);

 private:
  mutable std::mutex mutex_;
  std::deque<std::pair<std::filesystem::path, std::shared_ptr<const Files>>> folders_;
};

}  // namespace voxscope
