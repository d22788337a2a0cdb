#pragma once

#include "core/data/image.h"
#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// The slices of a series, sorted into a volume.
struct Stack {
  /// Complete but for the dtype. Its z axis is the even grid, which may have more slices than were stored.
  ImageInfo info;
  /// For each position in order along the normal, its slice of each frame.
  std::vector<std::vector<Slice>> positions;
  /// Where each position lies on the grid. 0, 1, 2 and so on, unless the steps are uneven.
  std::vector<double> places;
  bool even = true;
  /// The slices differ in their padding, which is all given the one value that `info` names.
  bool rewrites_padding = false;
  std::vector<std::string> warnings;
};

/// Where slices differ in orientation, those that lie like the first are kept if `follow_first`, and
/// otherwise the majority.
Stack stack_slices(std::vector<Slice> slices, bool follow_first);

}  // namespace voxscope::dicom
