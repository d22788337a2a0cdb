#pragma once

#include "core/data/tensor.h"
#include "ops/lessons/figures/marks.h"

namespace voxscope::ink {

/// How strong each frequency is in a picture's brightness, as grey levels, with 0 in the middle and Nyquist's
/// limit at the edges. Greys are logarithmic in the amplitude, and the same for every picture. Its sides are
/// odd, and the outermost pixels lie on the limit.
Tensor spectrum_of(const Tensor& levels, const Toolkit& toolkit);

}  // namespace voxscope::ink
