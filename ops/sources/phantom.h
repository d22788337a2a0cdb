#pragma once

#include "core/data/source.h"

namespace voxscope {

/// A made-up head, like a T1 scan in RAS order. A bright marker lies on its left side only. As labels, it is
/// five tissues of that head.
SourcePtr head_phantom(const Index3& size = {160, 192, 160}, Kind kind = Kind::image);

}  // namespace voxscope
