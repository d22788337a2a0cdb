#pragma once

#include "core/document/layer.h"

namespace voxscope {

struct SnapshotOptions {
  /// Drawn over the image, whatever its grid. May be null.
  SourcePtr labels;
  /// Without it, the one that the window would choose.
  std::optional<ValueRange> window;
  /// Of the tallest slice, in pixels.
  int height = 400;
};

/// An RGB picture of an axial, a coronal and a sagittal slice of the first frame, upright and in true
/// proportions. The slices are those with the most labelled voxels, or else the middle ones. A 2D image gives
/// one.
Image snapshot(const SourcePtr& image, const SnapshotOptions& options = {}, const Context& context = {});

}  // namespace voxscope
