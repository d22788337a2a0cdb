#pragma once

#include "core/data/registration.h"

namespace voxscope {

/// Reads each field once, to find where it folds. Refuses NaN and infinity in it.
Registration with_folds(Registration registration, const Context& context);

/// "folds at 120 voxels, worst at ...".
std::string describe(const Folds& folds);

/// The LPS direction of each component of a displacement field. ITK's fields need not say, and are LPS.
Basis basis_of_field(const ImageInfo& field);

}  // namespace voxscope
