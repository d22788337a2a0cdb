#pragma once

#include <optional>

#include "core/data/source.h"

namespace voxscope {

/// Whether labels that are nearly whole are rounded, although the file gives no slope that explains them. In
/// a result under test, they are the error that is looked for.
enum class NearlyWhole { rounded, kept };

/// The image with its kind, the reason and the certainty: as `stated` by the user, or else by the file, or
/// else by the voxels. Labels that storage has moved off whole numbers are put back on them.
SourcePtr with_kind(SourcePtr image, std::optional<Kind> stated, const Context& context = {},
                    NearlyWhole nearly_whole = NearlyWhole::rounded);

}  // namespace voxscope
