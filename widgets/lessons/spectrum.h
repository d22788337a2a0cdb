#pragma once

#include <QImage>

#include "core/data/tensor.h"

namespace voxscope {

/// How strong each frequency is in a picture's brightness, with 0 in the middle and Nyquist's limit at the
/// edges. Greys are logarithmic in the amplitude, and the same for every picture. Its sides are odd, and the
/// outermost pixels lie on the limit.
QImage spectrum_of(const Tensor& levels);

}  // namespace voxscope
