#include "core/io/files/output_file.h"

#include <cerrno>
#include <cstring>

#include "core/base/platform/files.h"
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
  require(platform::may_write(target.parent_path()));
  if (!fs::exists(target)) return;
  if (!fs::is_regular_file(target))
    fail(ErrorCode::system, "exists and is not a regular file; use another name");
  if (overwrite == Overwrite::refuse) {
    fail(ErrorCode::bad_argument, "already exists; use another name, or {} to replace it", option("force"));
  }
  require(platform::may_write(target));
}

OutputFile::OutputFile(const fs::path& path, Overwrite overwrite)
    : path_(resolved(path)), overwrite_(overwrite) {
  check_writable(path_, overwrite_);
  temporary_ = platform::temporary_name_beside(path_);
  descriptor_ = platform::create_replacement(path_, temporary_);
  require(descriptor_ >= 0);
}

OutputFile::~OutputFile() {
  platform::close_file(descriptor_);
  std::remove(temporary_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  require(platform::append(descriptor_, bytes));
}

void OutputFile::commit() {
  require(platform::sync_file(descriptor_));
  const bool unnamed = !fs::exists(temporary_);
  if (unnamed && platform::give_name(descriptor_, path_)) return;
  // Only a rename replaces a file, and that needs a name to start from.
  check_writable(path_, overwrite_);
  if (unnamed) require(platform::give_name(descriptor_, temporary_));
  require(std::rename(temporary_.c_str(), path_.c_str()) == 0);
}

}  // namespace voxscope
