#pragma once

#include <array>
#include <cstdint>

#include "core/document/layer.h"

namespace voxscope {

using ColourTable = std::array<Rgba, 256>;

/// Neither is in the grey, diverging or heat colours.
constexpr Rgba nan_colour{255, 60, 240, 255};
constexpr Rgba infinity_colour{40, 255, 120, 255};

const ColourTable& colours_of(ColourMap map);

/// Entry 0 is transparent. Neighbouring entries have distant hues.
const ColourTable& label_colours();

/// The same, with the colours that the file gives to the labels of one layer.
ColourTable label_colours(const Meaning& meaning, Index layer);

/// A label's entry in `label_colours`: 0 for the background, which is 0 or NaN.
std::uint8_t label_entry(double label);

}  // namespace voxscope
