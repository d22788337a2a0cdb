#pragma once

#include "core/data/tensor.h"
#include "ops/lessons/figures/marks.h"

namespace voxscope::ink {

/// A picture of grey or RGB levels in `frame`, on a screen with `density` pixels to one of the figure's.
/// `part` is what is shown of it, in shares of its width and height. Each pixel of the screen is the mean of
/// what it covers, so the picture's pixels stay squares and the screen adds no aliasing of its own.
Raster raster_of(const Tensor& levels, const Rect& frame, double density, const Rect& part = {0, 0, 1, 1});

/// Of a Print.
struct PrintCache {
  std::optional<Tensor> spectrum;
  std::optional<Raster> whole;
  std::optional<Raster> shown_spectrum;
};

/// `kept` if it was made for this frame and density, and otherwise a new one, which is kept.
const Raster& kept_raster(std::optional<Raster>& kept, const Tensor& levels, const Rect& frame,
                          double density);

}  // namespace voxscope::ink
