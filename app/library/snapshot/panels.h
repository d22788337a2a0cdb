#pragma once

#include "core/data/source.h"

namespace voxscope {

struct SlicePanel {
  /// uint8: (rows, columns, 3), and (rows, columns, 4) or null. Where the overlay is not clear, it is tinted
  /// and outlined.
  Tensor pixels;
  Tensor overlay;
  /// In the picture.
  Index width = 0;
  Index height = 0;
  /// The patient's sides at the left, right, top and bottom, or empty.
  std::string letters;
  std::string caption;
};

/// Side by side, as (rows, columns, 3). None may be taller than `height`.
Tensor draw_panels(const std::vector<SlicePanel>& panels, Index height, const Context& context);

}  // namespace voxscope
