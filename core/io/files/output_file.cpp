#include "core/io/files/output_file.h"

#include <cerrno>
#include <cstring>
#include <ranges>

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

fs::path nearest_folder(fs::path path) {
  for (path = path.parent_path(); !fs::exists(path);) path = path.parent_path();
  return path;
}

}  // namespace

void check_writable(const fs::path& path, Overwrite overwrite, Folders folders) {
  const fs::path target = resolved(path);
  const fs::path folder = folders == Folders::made ? nearest_folder(target) : target.parent_path();
  if (!fs::is_directory(folder))
    fail(ErrorCode::system, "the folder {} does not exist; create it first", folder.string());
  require(platform::may_write(folder));
  if (!fs::exists(target)) return;
  if (!fs::is_regular_file(target))
    fail(ErrorCode::system, "exists and is not a regular file; use another name");
  if (overwrite == Overwrite::refuse) {
    fail(ErrorCode::bad_argument, "already exists; use another name, or {} to replace it", option("force"));
  }
  require(platform::may_write(target));
}

OutputFile::OutputFile(const fs::path& path, Overwrite overwrite, Folders folders)
    : path_(resolved(path)), overwrite_(overwrite) {
  check_writable(path_, overwrite_, folders);
  temporary_ = platform::temporary_name_beside(nearest_folder(path_) / path_.filename());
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
  if (temporary_.parent_path() != path_.parent_path()) {
    std::error_code error;
    if (create_directories(path_.parent_path(), error); error) refuse(error.value());
  }
  const bool unnamed = !fs::exists(temporary_);
  if (unnamed && platform::give_name(descriptor_, path_)) return;
  // Only a rename replaces a file, and that needs a name to start from.
  check_writable(path_, overwrite_);
  if (unnamed) require(platform::give_name(descriptor_, temporary_));
  require(std::rename(temporary_.c_str(), path_.c_str()) == 0);
}

fs::path OutputFile::draft() const {
  return platform::path_of(descriptor_);
}

OutputGroup::OutputGroup(Overwrite overwrite) : rule_([overwrite](const fs::path&) { return overwrite; }) {}

OutputFile& OutputGroup::add(const fs::path& path) {
  return files_.emplace_back(path, rule_(path), folders_);
}

void OutputGroup::commit() {
  for (OutputFile& file : std::views::reverse(files_)) within(file.path().string(), [&] { file.commit(); });
}

}  // namespace voxscope
