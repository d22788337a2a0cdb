#pragma once

#include "core/io/dicom/stack.h"
#include "core/io/image_file.h"

namespace voxscope::dicom {

/// Decodes and rescales every slice, on all threads, into the narrowest type that holds them all. A volume
/// that there is no room to hold goes to a scratch file, so that no slice is decoded twice.
OpenedImage open_volume(const Stack& stack, const Context& context);

/// The stored slice in the middle of the first frame, in its place. Nothing else is decoded.
Image read_middle_slice(const Stack& stack, const Context& context);

}  // namespace voxscope::dicom
