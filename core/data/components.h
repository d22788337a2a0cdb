#pragma once

#include "core/data/source.h"

// Formats disagree on how they store vectors and tensors. Each function leaves any other image as it is.
namespace voxscope {

/// Vectors that point the same way in the patient, with their components along `basis`.
SourcePtr with_vectors_in(SourcePtr image, const Basis& basis);

/// Symmetric tensors with their components in the order of the lower or of the upper triangle.
SourcePtr with_tensors_as(SourcePtr image, Components triangle);

}  // namespace voxscope
