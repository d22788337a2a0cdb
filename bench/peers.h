#pragma once

#include "bench/cases.h"

// The peers that come with the product's own environment. Each takes tensors with the five image axes.
namespace voxscope::bench {

/// vtkImageResize, for one volume.
Peer vtk_linear();

Peer opencv_linear();
Peer opencv_median(int radius);

}  // namespace voxscope::bench
