#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "core/base/platform/files.h"

namespace voxscope {

[[noreturn]] void refuse_changed_file();

/// The size of an open file and the time that it was last written. Renaming or deleting it changes neither.
class FileVersion {
 public:
  explicit FileVersion(int descriptor);

  /// Call it after reading, since what was read before a change may not belong with the rest.
  void require_current(int descriptor) const;
  bool operator==(const FileVersion&) const = default;

 private:
  platform::FileStamp stamp_;
};

/// An open file that any thread reads at any offset.
class DiskFile {
 public:
  /// Stays with the same content even if another file takes its name.
  DiskFile(int descriptor, const FileVersion& version);
  /// A private file in TMPDIR, or else in /var/tmp since /tmp is often memory. It has no name by the time
  /// that it holds anything, so it is gone when the process ends, however it ends.
  explicit DiskFile(double scratch_bytes);
  ~DiskFile();
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;

  static bool has_scratch_room(double bytes);

  void read(Index offset, std::span<std::byte> bytes) const;
  void write(Index offset, std::span<const std::byte> bytes) const;
  void require_unchanged() const;
  /// Null if the file system cannot map it.
  std::shared_ptr<std::byte> map(Index size) const { return platform::map_file(descriptor_, size); }

 private:
  int descriptor_ = -1;
  std::optional<FileVersion> version_;
};

using DiskFilePtr = std::shared_ptr<const DiskFile>;

}  // namespace voxscope
