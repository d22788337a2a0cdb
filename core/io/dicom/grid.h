#pragma once

#include "core/io/dicom/stack.h"

// Both set a stack's z axis and `places` from its positions, of which the first is at the origin.
namespace voxscope::dicom {

/// Uneven positions get an even grid at about their smallest step.
void lay_on_grid(Stack& stack, const Vec3& normal);

/// For a segmentation, which leaves out its empty slices: every position is on the grid.
void lay_on_sparse_grid(Stack& stack, const Vec3& normal);

}  // namespace voxscope::dicom
