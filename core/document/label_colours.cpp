#include "core/document/label_colours.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxscope {
namespace {

Rgba from_hsv(double hue, double saturation, double value) {
  const auto part = [&](int sixths) {
    const double turned = std::fmod(sixths + 6 * hue, 6);
    return static_cast<std::uint8_t>(
        std::lround(255 * value * (1 - saturation * std::clamp(std::min(turned, 4 - turned), 0.0, 1.0))));
  };
  return {part(5), part(3), part(1), 255};
}

}  // namespace

const ColourTable& label_colours() {
  static const ColourTable table = [] {
    ColourTable colours{};
    for (std::size_t i = 1; i < colours.size(); ++i) {
      const double hue = std::fmod(0.4 + i * (std::numbers::phi - 1), 1);
      colours[i] = from_hsv(hue, i % 3 == 0 ? 0.5 : 0.72, i % 2 == 0 ? 0.85 : 1);
    }
    return colours;
  }();
  return table;
}

ColourTable label_colours(const Meaning& meaning, Index layer, int shift) {
  ColourTable colours = label_colours();
  std::rotate(colours.begin() + 1, colours.begin() + 1 + shift % 255, colours.end());
  for (std::size_t i = 1; i < std::min(colours.size(), meaning.palette.size()); ++i)
    colours[i] = meaning.palette[i];
  for (const Segment& segment : meaning.segments) {
    const std::uint8_t entry = label_entry(segment.label);
    for (int part = 0; part < 3 && entry != 0 && segment.layer == layer && segment.colour; ++part)
      colours[entry][part] =
          static_cast<std::uint8_t>(std::lround(255 * std::clamp((*segment.colour)[part], 0.0, 1.0)));
  }
  return colours;
}

ColourTable label_colours(const ImageInfo& labels, const Display& display) {
  ColourTable colours =
      label_colours(labels.meaning, std::min(display.channel, labels.channels - 1), display.colour_shift);
  for (const auto& [label, colour] : display.colours) {
    if (label_entry(label) != 0) colours[label_entry(label)] = colour;
  }
  return colours;
}

std::uint8_t label_entry(double label) {
  if (label == 0 || !(std::abs(label) < 0x1p63)) return 0;
  return 1 + static_cast<std::uint64_t>(static_cast<Index>(label) - 1) % 255;
}

}  // namespace voxscope
