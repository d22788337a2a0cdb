#pragma once

#include "core/io/image_file.h"

// An RT Structure Set as a label map.
namespace voxscope::dicom {

/// All of its structures, or the one that `member` names or numbers. The grid is that of the scan which it
/// cites, if that lies beside it, and otherwise a box around the contours.
ImageFile open_structure_set(const std::filesystem::path& path, const std::string& member,
                             const Context& context);

}  // namespace voxscope::dicom
