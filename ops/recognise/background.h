#pragma once

#include "core/data/source.h"
#include "ops/sources/foreground.h"

namespace voxscope {

/// `image`, with its background decided: air for CT, even without its header or after a z-score; NaN where
/// that surrounds the subject; the floor of a clipped scan; and otherwise 0. If it is in memory, it is also
/// searched for NaN and padding, so that no filter need look for what is not there. Its kind must be decided.
SourcePtr with_background(const SourcePtr& image, const Context& context = {});

}  // namespace voxscope
