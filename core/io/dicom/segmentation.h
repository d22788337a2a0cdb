#pragma once

#include "core/data/source.h"
#include "core/io/dicom/pixels.h"

// DICOM SEG: binary, fractional and label map.
namespace voxscope::dicom {

/// Fills in the kind and the segments of a stack whose frames are in place, and refuses frames that
/// contradict them.
void describe_segmentation(Stack& stack);

/// One label map, unless segments overlap or are fractions: then each has a channel.
SourcePtr open_segmentation(const Stack& stack, const PixelReader& reader, const Context& context);

}  // namespace voxscope::dicom
