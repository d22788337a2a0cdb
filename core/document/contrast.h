#pragma once

#include <string>
#include <vector>

#include "core/document/layer.h"

namespace voxscope {

/// What a sample of an image's values says about how to show it.
struct Contrast {
  /// The sample's whole range.
  ValueRange range;
  ValueRange automatic;
  /// The values look like Hounsfield units.
  bool is_ct = false;
  /// They lie on both sides of zero, and most of the image is near it.
  bool is_signed = false;
  /// The automatic window for colours that have zero in their middle.
  ValueRange centred;
  /// Even bins over `histogram_range`, which leaves out rare extremes.
  std::vector<Index> histogram;
  ValueRange histogram_range;
};

/// From rows spread over all frames, in the channel that `display` shows.
Contrast measure_contrast(const Source& source, const Display& display, const Context& context);

struct WindowPreset {
  std::string name;
  ValueRange window;
};

/// In Hounsfield units.
const std::vector<WindowPreset>& ct_presets();

/// One frame of the channel that is shown, or of all channels for colour.
Region shown_volume(const ImageInfo& info, const Display& display);

}  // namespace voxscope
