#pragma once

#include <map>

#include "core/data/source.h"

namespace voxscope::dicom {

/// Voxels that follow each other in row `y`.
struct Run {
  Index y = 0;
  Span x;
};

/// Where one label of one layer is.
struct Mask {
  /// It always has a name.
  Segment segment;
  /// By slice, each in storage order. Empty slices are left out.
  std::map<Index, std::vector<Run>> slices;
};

/// Of each label that has a voxel, by layer and then by label.
std::vector<Mask> masks_of(const Source& labels, const Context& context);

}  // namespace voxscope::dicom
