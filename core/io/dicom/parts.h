#pragma once

#include "core/io/dicom/slice.h"

namespace voxscope::dicom {

/// The slices of one volume, in no order. They are alike in size, spacing and orientation.
struct Part {
  std::vector<Slice> slices;
  Notices notices;
  /// What tells it from another volume of its series, such as "acquisition". Empty if there is none.
  std::string_view differs_in;
  /// A localizer beside a scan, which is opened only if its file is named.
  bool is_aside = false;
};

/// Sorts the slices of one series into volumes, in the order of acquisition. Of two copies of an image, the
/// first is kept.
std::vector<Part> split_series(std::vector<Slice> slices);

/// Whether a slice's file is a volume by itself, whatever else its series holds.
bool stands_alone(const Slice& slice);

/// For each of some slices that lie alike, the rank of its position along the normal, from 0.
std::vector<Index> levels_of(const std::vector<Slice>& slices);

}  // namespace voxscope::dicom
