#pragma once

#include <string>

#include "core/data/source.h"

namespace voxscope {

struct Recognition {
  Kind kind;
  /// A phrase for the user: "its values vary from voxel to voxel".
  std::string reason;
};

/// Tells a label map from intensities by its voxels: whole numbers, each of which fills regions of its own.
Recognition recognise_kind(const Source& image, const Context& context = {});

}  // namespace voxscope
