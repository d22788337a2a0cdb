#include "core/io/folder_index.h"

#include <algorithm>

namespace voxscope {

std::shared_ptr<const FolderIndex::Files> FolderIndex::files_in(const std::filesystem::path& folder) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(folders_, [&](const auto& known) { return known.first == folder; });
  return found == folders_.end() ? nullptr : found->second;
}

void FolderIndex::remember(const std::filesystem::path& folder, Files files) {
  constexpr std::size_t most_folders = 8;
  const std::scoped_lock lock(mutex_);
  folders_.emplace_front(folder, std::make_shared<const Files>(std::move(files)));
  if (folders_.size() > most_folders) folders_.pop_back();
}

}  // namespace voxscope
