#pragma once

#include <optional>

#include "core/data/source.h"

namespace voxscope {

/// The image with its kind, the reason and the certainty: as `stated` by the user, or else by the file, or
/// else by the voxels. Labels that storage has moved off whole numbers are put back on them.
SourcePtr with_kind(SourcePtr image, std::optional<Kind> stated, const Context& context = {});

}  // namespace voxscope
