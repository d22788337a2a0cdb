#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "core/base/index.h"

// What the standard library cannot do with files. A failure is null, false or a number below 0, with its
// cause in `errno`. No child process inherits a file.
namespace voxscope::platform {

/// Renaming or deleting an open file changes none of this.
struct FileStamp {
  Index size = 0;
  Index seconds = 0;
  Index nanoseconds = 0;

  bool operator==(const FileStamp&) const = default;
};

std::FILE* open_to_read(const std::filesystem::path& path);
int descriptor_of(std::FILE* file);
int duplicate(int descriptor);
void close_file(int descriptor);
std::optional<FileStamp> stamp_of(int descriptor);

/// How many bytes were read, which is fewer than were asked for only at the end of the file.
Index read_at(int descriptor, Index offset, std::span<std::byte> bytes);
bool write_at(int descriptor, Index offset, std::span<const std::byte> bytes);

/// The first `size` bytes, which must not be written to.
std::shared_ptr<std::byte> map_file(int descriptor, Index size);

/// A private file in `folder` that has no name.
int create_scratch(const std::filesystem::path& folder);

bool may_write(const std::filesystem::path& path);
/// A hidden name in the same folder, for what is to take the place of `path` once it is whole.
std::filesystem::path temporary_name_beside(const std::filesystem::path& path);
/// A file in the folder of `temporary`, with the permissions of `target` if that exists. It has no name, so
/// that it vanishes even if the process is killed. A network file system has no such files, and there it is
/// called `temporary`.
int create_replacement(const std::filesystem::path& target, const std::filesystem::path& temporary);
/// Appends, and starts the disk on it, so that `sync_file` has little left to wait for.
bool append(int descriptor, std::span<const std::byte> bytes);
bool sync_file(int descriptor);
/// A path that leads to an open file, whether that has a name or not.
std::filesystem::path path_of(int descriptor);
/// Names a file that has no name. It never replaces another.
bool give_name(int descriptor, const std::filesystem::path& name);
/// In one step, which network file systems cannot do.
bool exchange_names(const std::filesystem::path& one, const std::filesystem::path& other);

/// Makes the file if need be, and holds it until the descriptor is closed. `errno` is EAGAIN if another holds
/// it. A file system without locks always gives it.
int try_lock(const std::filesystem::path& path);

}  // namespace voxscope::platform
