#include "core/io/dicom/output_folder.h"

#include <cerrno>
#include <cstdio>

#include "core/base/paths.h"
#include "core/base/platform/files.h"
#include "core/io/dicom/folder.h"

namespace voxscope::dicom {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::error_code& error) {
  fail(ErrorCode::system, "cannot be written: {}; nothing was changed", error.message());
}

void require(bool succeeded) {
  if (!succeeded) refuse({errno, std::generic_category()});
}

// Through a symbolic link, the folder that it points to is replaced and the link stays.
fs::path resolved(const fs::path& folder) {
  return identity_of(absolute_name(folder));
}

// Network file systems cannot exchange two names in one step.
void exchange(const fs::path& fresh, const fs::path& old) {
  if (platform::exchange_names(fresh, old)) return;
  const fs::path aside = platform::temporary_name_beside(old);
  require(std::rename(old.c_str(), aside.c_str()) == 0);
  if (std::rename(fresh.c_str(), old.c_str()) != 0) {
    const std::error_code error(errno, std::generic_category());
    std::rename(aside.c_str(), old.c_str());
    refuse(error);
  }
  std::rename(aside.c_str(), fresh.c_str());
}

}  // namespace

std::vector<fs::path> files_to_replace(const fs::path& folder, Overwrite overwrite) {
  const fs::path target = resolved(folder);
  std::error_code error;
  if (!fs::is_directory(target.parent_path(), error))
    fail(ErrorCode::system, "the folder {} does not exist; create it first", target.parent_path().string());
  require(platform::may_write(target.parent_path()));
  if (!fs::exists(fs::symlink_status(target, error))) return {};
  if (!fs::is_directory(target, error))
    fail(ErrorCode::system, "exists and is not a folder; use another name");
  require(platform::may_write(target));
  std::vector<fs::path> names;
  std::string series;
  for (fs::directory_iterator file(target, error), end; !error && file != end; file.increment(error)) {
    const Entry entry = examine(file->path());
    if (names.empty()) series = entry.series();
    if (file->is_symlink(error) || entry.elements().words(Tag::implementation) != own_implementation ||
        entry.series() != series) {
      fail(ErrorCode::bad_argument,
           "holds {}, so it is not just one series that Voxscope wrote, and is never replaced; name a new "
           "folder",
           entry.name());
    }
    names.push_back(file->path().filename());
  }
  if (error) refuse(error);
  if (!names.empty() && overwrite == Overwrite::refuse)
    fail(ErrorCode::bad_argument, "already exists; use another name, or {} to replace it", option("force"));
  return names;
}

OutputFolder::OutputFolder(const fs::path& path, Overwrite overwrite, const Context& context)
    : path_(resolved(path)),
      temporary_(path_.parent_path() / text(".voxscope-{:016x}.part", hash_value(path_.filename()))),
      overwrite_(overwrite) {
  files_to_replace(path_, overwrite_);
  lock_.emplace(fs::path(temporary_).replace_extension(".lock"), context);
  std::error_code error;
  remove_all(temporary_, error);
  // A private folder stays private when it is replaced.
  const bool made = fs::exists(path_, error) ? fs::create_directory(temporary_, path_, error)
                                             : fs::create_directory(temporary_, error);
  if (!made) refuse(error ? error : std::make_error_code(std::errc::file_exists));
}

// File by file, so that nothing goes that was not looked at.
OutputFolder::~OutputFolder() {
  for (const fs::path& name : names_) std::remove((temporary_ / name).c_str());
  std::remove(temporary_.c_str());
}

void OutputFolder::add(std::string_view bytes) {
  OutputFile file(temporary_ / names_.emplace_back(text("{:06}.dcm", names_.size() + 1)), Overwrite::refuse);
  file.write_text(bytes);
  file.commit();
}

void OutputFolder::commit() {
  std::vector<fs::path> earlier = files_to_replace(path_, overwrite_);
  if (earlier.empty()) {
    // This replaces only a folder that is empty.
    require(std::rename(temporary_.c_str(), path_.c_str()) == 0);
  } else {
    exchange(temporary_, path_);
  }
  names_ = std::move(earlier);
}

}  // namespace voxscope::dicom
