#include "core/io/files/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "core/data/error.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(int error_number) {
  fail(ErrorCode::system, "cannot be written: {}; nothing was changed", std::strerror(error_number));
}

void require(bool succeeded) {
  if (!succeeded) refuse(errno);
}

// Through a symbolic link, the file that it points to is replaced and the link stays.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) refuse(error.value());
  return target;
}

}  // namespace

void check_writable(const fs::path& path, Overwrite overwrite) {
  const fs::path target = resolved(path);
  if (!fs::is_directory(target.parent_path())) {
    fail(ErrorCode::system, "the folder {} does not exist; create it first", target.parent_path().string());
  }
  require(access(target.parent_path().c_str(), W_OK) == 0);
  if (!fs::exists(target)) return;
  if (!fs::is_regular_file(target))
    fail(ErrorCode::system, "exists and is not a regular file; use another name");
  if (overwrite == Overwrite::refuse) {
    fail(ErrorCode::bad_argument, "already exists; use another name, or {} to replace it", option("force"));
  }
  require(access(target.c_str(), W_OK) == 0);
}

OutputFile::OutputFile(const fs::path& path, Overwrite overwrite)
    : path_(resolved(path)), overwrite_(overwrite) {
  check_writable(path_, overwrite_);
  temporary_ = path_.parent_path() / text(".voxscope-{}-{:08x}.part", getpid(), std::random_device{}());
  // A file with no name vanishes even if the process is killed. Network file systems have none.
  descriptor_ = open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ < 0) descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  require(descriptor_ >= 0);
  // A private file stays private when it is replaced.
  if (struct stat old{}; stat(path_.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode & 0777);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  unlink(temporary_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    require(written > 0);
    bytes = bytes.subspan(written);
  }
  // Starts the disk now, so that the sync in commit has little left to wait for.
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit() {
  require(fsync(descriptor_) == 0);
  const auto link_as = [&](const fs::path& name) {
    const std::string own = text("/proc/self/fd/{}", descriptor_);
    return linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  const bool unnamed = !fs::exists(temporary_);
  if (unnamed && link_as(path_)) return;
  // A link never replaces a file. Only a rename does, and that needs a name to start from.
  check_writable(path_, overwrite_);
  if (unnamed) require(link_as(temporary_));
  require(rename(temporary_.c_str(), path_.c_str()) == 0);
}

}  // namespace voxscope
