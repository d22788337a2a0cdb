#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/data/tensor.h"

// What a snapshot asks of OpenCV, which is loaded on first use.
namespace voxscope {

struct SlicePanel {
  /// Contiguous uint8: (rows, columns, 3), and (rows, columns, 4) or null. Where the overlay is not clear, it
  /// is tinted and outlined.
  Tensor pixels;
  Tensor overlay;
  /// In the picture.
  int width = 0;
  int height = 0;
  /// The patient's sides at the left, right, top and bottom, or empty.
  std::string letters;
  std::string caption;
};

struct Drawing {
  static constexpr auto module = "drawing";
  /// Side by side, as (height, columns, 3).
  Tensor (*draw_panels)(const std::vector<SlicePanel>& panels, int height);
};

}  // namespace voxscope
