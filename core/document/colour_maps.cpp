#include "core/document/paint.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace voxscope {
namespace {

ColourTable blend_of(const std::vector<int>& stops) {
  ColourTable table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double position = static_cast<double>(i * (stops.size() - 1)) / 255;
    const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    const auto mix = [&](int shift) {
      return static_cast<std::uint8_t>(std::lround(
          std::lerp(stops[below] >> shift & 255, stops[below + 1] >> shift & 255, position - below)));
    };
    table[i] = {mix(16), mix(8), mix(0), 255};
  }
  return table;
}

// The two halves meet in full colour, since what lies between them is clear.
ColourTable blue_and_red() {
  ColourTable table = blend_of({0x000000, 0xe01e14, 0xffee3c});
  const ColourTable cold = blend_of({0x64f5ff, 0x1e46f0, 0x000000});
  std::copy_n(cold.begin(), table.size() / 2, table.begin());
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
      blue_and_red(),
  };
  return tables.at(std::to_underlying(map));
}

}  // namespace voxscope
