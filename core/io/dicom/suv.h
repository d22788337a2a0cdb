#pragma once

#include "core/io/dicom/stack.h"

namespace voxscope::dicom {

/// Scales each slice of a PET series to body-weight SUV, or refuses it and names the field that is wanting.
void convert_to_suv(Stack& stack);

}  // namespace voxscope::dicom
