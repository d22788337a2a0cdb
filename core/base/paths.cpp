#include "core/base/paths.h"

#include "core/base/text.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

fs::path from_root(const fs::path& path) {
  std::error_code deleted_folder;  // Whoever opens the path then says that it is not there.
  return fs::current_path(deleted_folder) / path;
}

fs::path without_last_slash(const fs::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace

fs::path normal_path(const fs::path& path) {
  fs::path shortened = path.lexically_normal();
  if (shortened == path || identity_of(shortened) == identity_of(path)) return shortened;
  return (identity_of(path.parent_path()) / path.filename()).lexically_normal();
}

fs::path absolute_name(const fs::path& path) {
  return without_last_slash(normal_path(from_root(path)));
}

fs::path identity_of(const fs::path& path) {
  const fs::path absolute = from_root(path);
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(absolute, unreadable);
  return without_last_slash(unreadable ? absolute.lexically_normal() : real);
}

std::filesystem::path without_gzip(std::filesystem::path path) {
  return lowercase(path.extension().string()) == ".gz" ? path.replace_extension() : path;
}

}  // namespace voxscope
