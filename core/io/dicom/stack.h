#pragma once

#include "core/data/image.h"
#include "core/io/dicom/parts.h"

namespace voxscope::dicom {

/// The slices of a volume, arranged from their headers alone.
struct Stack {
  /// Complete but for the dtype, and the channels of a binary segmentation, which depend on the pixels. Its z
  /// axis is the even grid, which may have more slices than were stored.
  ImageInfo info;
  /// For each position in order along the normal, its slice of each frame, or of each segment that is there.
  std::vector<std::vector<Slice>> positions;
  /// Where each position lies on the grid. 0, 1, 2 and so on, unless slices are uneven or left out.
  std::vector<double> places;
  bool even = true;
  /// The slices differ in their padding, which is all given the one value that `info` names.
  bool rewrites_padding = false;
  bool segmentation = false;
  Notices notices;

  /// Those that hold its pixels, sorted.
  std::vector<std::filesystem::path> files() const;
};

Stack stack_slices(Part part);

}  // namespace voxscope::dicom
