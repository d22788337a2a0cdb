#pragma once

#include <array>
#include <cstdint>

#include "core/document/label_colours.h"
#include "core/document/layer.h"

namespace voxscope {

/// Neither is in the grey, diverging or heat colours.
constexpr Rgba nan_colour{255, 60, 240, 255};
constexpr Rgba infinity_colour{40, 255, 120, 255};

const ColourTable& colours_of(ColourMap map);

}  // namespace voxscope
