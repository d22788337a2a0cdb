#pragma once

#include "core/io/dicom/stack.h"

// Finds the scan that labels belong to. A dose, a segmentation or a screenshot is no scan.
namespace voxscope::dicom {

/// The volume of a file, or the only scan in a folder.
Stack scan_at(const std::filesystem::path& path, const Context& context);

/// Of that series, or if none is named of the only scan in that frame of reference. It may be in the folder
/// of `file`, in one within that, or in one next to it.
std::optional<Grid> grid_beside(const std::filesystem::path& file, std::string_view series,
                                std::string_view frame, const Context& context);

}  // namespace voxscope::dicom
