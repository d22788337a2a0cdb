#pragma once

#include "core/io/image_file.h"

namespace voxscope {

/// Applies `options.axes` to a file that has a header. They may call its frames channels, or repeat what it
/// says. Any others are refused, unless they are meant for an array that it is compared with.
ImageFile with_axes_named(ImageFile file, const ReadOptions& options);

}  // namespace voxscope
