#pragma once

#include "core/document/layer.h"

namespace voxscope {

using ColourTable = std::array<Rgba, 256>;

/// Entry 0 is transparent. Neighbouring entries have distant hues.
const ColourTable& label_colours();

/// The same, with the colours that the file gives to the labels of one layer.
ColourTable label_colours(const Meaning& meaning, Index layer, int shift = 0);

/// The same, as a layer shows them.
ColourTable label_colours(const ImageInfo& labels, const Display& display);

/// A label's entry in `label_colours`: 0 for the background, which is 0 or NaN.
std::uint8_t label_entry(double label);

}  // namespace voxscope
