#include "widgets/scene/colours.h"

#include <QColor>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace voxscope {
namespace {

ColourTable blend_of(const std::vector<QRgb>& stops) {
  ColourTable table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double position = static_cast<double>(i * (stops.size() - 1)) / 255;
    const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    const auto mix = [&](int (*part)(QRgb)) {
      return static_cast<std::uint8_t>(
          std::lround(std::lerp(part(stops[below]), part(stops[below + 1]), position - below)));
    };
    table[i] = {mix(qRed), mix(qGreen), mix(qBlue), 255};
  }
  return table;
}

}  // namespace

const ColourTable& colours_of(ColourMap map) {
  static const std::array tables{
      blend_of({0x000000, 0xffffff}),
      blend_of({0xffffff, 0x000000}),
      blend_of({0x000000, 0x6a1240, 0xd63c2a, 0xfba026, 0xfffbd6}),
      blend_of({0x0a0626, 0x2b3f8c, 0x1f8f9e, 0x74d18a, 0xf6f5b0}),
      blend_of({0x7cc4ff, 0x2563b0, 0x101010, 0xb5481e, 0xffc27a}),
  };
  return tables.at(std::to_underlying(map));
}

const ColourTable& label_colours() {
  static const ColourTable table = [] {
    ColourTable colours{};
    for (std::size_t i = 1; i < colours.size(); ++i) {
      const double hue = std::fmod(0.4 + i * (std::numbers::phi - 1), 1);
      const QRgb rgb = QColor::fromHsvF(hue, i % 3 == 0 ? 0.5 : 0.72, i % 2 == 0 ? 0.85 : 1).rgb();
      colours[i] = {static_cast<std::uint8_t>(qRed(rgb)), static_cast<std::uint8_t>(qGreen(rgb)),
                    static_cast<std::uint8_t>(qBlue(rgb)), 255};
    }
    return colours;
  }();
  return table;
}

ColourTable label_colours(const Meaning& meaning, Index layer) {
  ColourTable colours = label_colours();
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

std::uint8_t label_entry(double label) {
  if (label == 0 || !(std::abs(label) < 0x1p63)) return 0;
  return 1 + static_cast<std::uint64_t>(static_cast<Index>(label) - 1) % 255;
}

}  // namespace voxscope
