#pragma once

#include "ops/recognise/value_scan.h"

namespace voxscope {

/// A box of cells. A cell is a voxel, or a block of voxels that are copies of one another.
struct Patch {
  /// Counts the frames, and the channels too unless they make a colour.
  Index volume = 0;
  /// For x, y and z: the voxels that each plane of cells covers.
  std::array<std::vector<Span>, 3> planes;
  /// The place of the first cell among all the image's cells.
  Index3 corner{};
  /// The cells that count. Those around them are only there as neighbours.
  std::array<Span, 3> core;
  /// With x fastest. A colour is one number, and NaN is minus infinity.
  std::vector<double> values;
};

/// A few small patches from all over the image, a voxel to a cell.
std::vector<Patch> glance_at(const Source& image, const Context& context);

/// All of the image if it has few cells, and otherwise patches from all over the parts that are not flat.
std::vector<Patch> sample_patches(const Source& image, const ValueScan& found, const Context& context);

}  // namespace voxscope
