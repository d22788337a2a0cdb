#include "core/io/files/disk_file.h"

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
  const std::optional<platform::FileStamp> stamp = platform::stamp_of(descriptor);
  if (!stamp) refuse_unreadable();
  stamp_ = *stamp;
}

void FileVersion::require_current(int descriptor) const {
  if (FileVersion(descriptor) != *this) refuse_changed_file();
}

DiskFile::DiskFile(int descriptor, const FileVersion& version)
    : descriptor_(platform::duplicate(descriptor)), version_(version) {
  if (descriptor_ < 0) refuse_unreadable();
}

DiskFile::DiskFile(double scratch_bytes) {
  std::error_code error;
  const auto room = static_cast<double>(std::filesystem::space(scratch_folder(), error).available);
  if (error) refuse_scratch(error.message());
  if (scratch_bytes > room)
    refuse_scratch(text("it takes {}, and {} are free", byte_count(scratch_bytes), byte_count(room)));
  descriptor_ = platform::create_scratch(scratch_folder());
  if (descriptor_ < 0) refuse_scratch(std::strerror(errno));
}

DiskFile::~DiskFile() {
  platform::close_file(descriptor_);
}

bool DiskFile::has_scratch_room(double bytes) {
  std::error_code error;
  const auto room = static_cast<double>(std::filesystem::space(scratch_folder(), error).available);
  // The output may be bound for the same disk.
  return !error && 4 * bytes <= room;
}

void DiskFile::read(Index offset, std::span<std::byte> bytes) const {
  const Index count = platform::read_at(descriptor_, offset, bytes);
  if (count < 0) refuse_unreadable();
  if (count < std::ssize(bytes)) refuse_changed_file();
}

void DiskFile::write(Index offset, std::span<const std::byte> bytes) const {
  if (!platform::write_at(descriptor_, offset, bytes)) refuse_scratch(std::strerror(errno));
}

void DiskFile::require_unchanged() const {
  if (version_) version_->require_current(descriptor_);
}

}  // namespace voxscope
