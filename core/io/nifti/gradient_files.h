#pragma once

#include "core/io/format.h"

// FSL's .bval and .bvec, which lie beside a NIfTI file and share its name.
namespace voxscope {

/// Those of the two that exist.
std::vector<std::filesystem::path> gradient_files_beside(const std::filesystem::path& image);

/// Empty if there are none. Files that do not fit the image add a warning.
std::vector<Gradient> read_gradients_beside(const std::filesystem::path& image, const ImageInfo& info,
                                            Notices& notices);

/// The files to write beside `image`: none if it has no gradients, or if the right ones are there already.
std::vector<Sidecar> gradient_sidecars(const ImageInfo& info, const std::filesystem::path& image,
                                       Notices& notices);

}  // namespace voxscope
