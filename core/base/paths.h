#pragma once

#include <filesystem>

namespace voxscope {

/// Without "." and "..", and for the same file. Links stay in it, unless a ".." goes up from one.
std::filesystem::path normal_path(const std::filesystem::path& path);

/// The same from the root, and without a slash at the end.
std::filesystem::path absolute_name(const std::filesystem::path& path);

/// The same for every way to name one file, whether it exists or not.
std::filesystem::path identity_of(const std::filesystem::path& path);

/// "t1.nii" for "t1.nii.gz".
std::filesystem::path without_gzip(std::filesystem::path path);

}  // namespace voxscope
