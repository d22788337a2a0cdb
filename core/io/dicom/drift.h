#pragma once

#include "core/io/dicom/parts.h"

namespace voxscope::dicom {

/// A scanner that corrects for motion moves each volume of a time series a little. If that is all that has
/// happened, this puts every slice where the first volume has it, with a warning.
void settle_drift(Part& part);

}  // namespace voxscope::dicom
