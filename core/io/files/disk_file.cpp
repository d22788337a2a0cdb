#include "core/io/files/disk_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "core/data/error.h"

namespace voxscope {
namespace {

[[noreturn]] void refuse_unreadable() {
  fail(ErrorCode::system, "cannot be read: {}", std::strerror(errno));
}

std::string scratch_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/var/tmp";
}

[[noreturn]] void refuse_scratch(const std::string& cause) {
  fail(
      ErrorCode::system,
      "is too large to hold in memory, and cannot be unpacked into {}: {}; name another folder in TMPDIR, or "
      "raise {}",
      scratch_folder(), cause, option("memory"));
}

}  // namespace

void refuse_changed_file() {
  fail(ErrorCode::bad_file, "the file changed while it was being read; open it again once it is complete");
}

FileVersion::FileVersion(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) refuse_unreadable();
  size_ = status.st_size;
  seconds_ = status.st_mtim.tv_sec;
  nanoseconds_ = status.st_mtim.tv_nsec;
}

void FileVersion::require_current(int descriptor) const {
  if (FileVersion(descriptor) != *this) refuse_changed_file();
}

DiskFile::DiskFile(int descriptor, const FileVersion& version)
    : descriptor_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)), version_(version) {
  if (descriptor_ < 0) refuse_unreadable();
}

DiskFile::DiskFile(double scratch_bytes) {
  std::error_code error;
  const auto room = static_cast<double>(std::filesystem::space(scratch_folder(), error).available);
  if (error) refuse_scratch(error.message());
  if (scratch_bytes > room)
    refuse_scratch(text("it takes {}, and {} are free", byte_count(scratch_bytes), byte_count(room)));
  std::string name = scratch_folder() + "/voxscope-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) refuse_scratch(std::strerror(errno));
  unlink(name.c_str());
}

DiskFile::~DiskFile() {
  close(descriptor_);
}

bool DiskFile::has_scratch_room(double bytes) {
  std::error_code error;
  const auto room = static_cast<double>(std::filesystem::space(scratch_folder(), error).available);
  // The output may be bound for the same disk.
  return !error && 4 * bytes <= room;
}

void DiskFile::read(Index offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse_unreadable();
    if (count == 0) refuse_changed_file();
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void DiskFile::write(Index offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) refuse_scratch(std::strerror(errno));
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void DiskFile::require_unchanged() const {
  if (version_) version_->require_current(descriptor_);
}

}  // namespace voxscope
