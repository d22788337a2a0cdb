#pragma once

#include "core/data/source.h"

namespace voxscope {

/// Whether a background is that of a CT in Hounsfield units.
constexpr bool is_air(double background) {
  return background >= -1100 && background <= -900;
}

/// The unit that is stated, or else HU if the background is air.
inline std::string likely_unit(const Meaning& meaning) {
  return meaning.unit.empty() && is_air(meaning.background_of(0)) ? "HU" : meaning.unit;
}

/// A mask of all that stands out from the background and its noise. The level is found from a sample of rows.
SourcePtr foreground_of(const SourcePtr& image, const Context& context);

}  // namespace voxscope
