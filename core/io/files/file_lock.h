#pragma once

#include <filesystem>

#include "core/data/context.h"

namespace voxscope {

/// Keeps other threads and processes out of some work. It ends with its process, however that ends.
class FileLock {
 public:
  /// Waits for its turn. The file at `path` exists only while it is held.
  FileLock(std::filesystem::path path, const Context& context);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace voxscope
