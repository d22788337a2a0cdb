#pragma once

#include "core/data/source.h"
#include "core/io/dicom/pixels.h"

// DICOM SEG: binary, fractional and label map.
namespace voxscope::dicom {

/// Whether a label can number a segment or a structure.
inline bool is_segment_number(double label) {
  return label >= 1 && label <= 65'535 && label == static_cast<int>(label);
}

/// Gives every segment a channel of its own, in which it is 1.
ImageInfo in_layers(ImageInfo info);

/// Fills in the kind and the segments of a stack whose frames are in place, and refuses frames that
/// contradict them.
void describe_segmentation(Stack& stack);

/// One label map, unless segments overlap or are fractions: then each has a channel.
SourcePtr open_segmentation(const Stack& stack, const PixelReader& reader, const Context& context);

}  // namespace voxscope::dicom
