#pragma once

#include "core/data/context.h"
#include "core/io/dicom/stack.h"

namespace voxscope::dicom {

/// Decodes and rescales every slice, on all threads, into the narrowest type that holds them all.
Image read_volume(const Stack& stack, const Context& context);

}  // namespace voxscope::dicom
