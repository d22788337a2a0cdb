#include "core/data/image.h"

#include <algorithm>

namespace voxscope {

double Meaning::background_of(Index channel) const {
  return background.empty() ? 0 : background[std::min<Index>(channel, std::ssize(background) - 1)];
}

const Segment* Meaning::segment(double label, Index layer) const {
  const auto found = std::ranges::find_if(
      segments, [&](const Segment& segment) { return segment.label == label && segment.layer == layer; });
  return found == segments.end() ? nullptr : &*found;
}

}  // namespace voxscope
