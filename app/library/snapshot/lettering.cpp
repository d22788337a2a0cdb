#include "app/library/snapshot/lettering.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/data/image.h"

namespace voxscope {
namespace {

// Each stroke is a list of points, as two digits: x from 0 to 6, and y from 0 at the top to 8 on the line.
const std::map<char, std::vector<std::string_view>> strokes{{'A', {"083068", "1555"}},
                                                            {'I', {"3038", "2040", "2848"}},
                                                            {'L', {"101868"}},
                                                            {'P', {"18105061635414"}},
                                                            {'R', {"18105061635414", "3468"}},
                                                            {'S', {"615010010314546567581807"}},
                                                            {'x', {"1358", "5318"}},
                                                            {'y', {"1337", "532919"}},
                                                            {'z', {"13531858"}},
                                                            {'=', {"0464", "0666"}},
                                                            {'0', {"204051574828171120"}},
                                                            {'1', {"123038", "1858"}},
                                                            {'2', {"11204051531858"}},
                                                            {'3', {"11204051534434", "445557482817"}},
                                                            {'4', {"48400565"}},
                                                            {'5', {"501014445557482817"}},
                                                            {'6', {"50201117284857554414"}},
                                                            {'7', {"105028"}},
                                                            {'8', {"24131120405153442415172848575544"}},
                                                            {'9', {"18485751402011132454"}}};

constexpr double unit_pixels = 1.25;
constexpr double advance_units = 7.5;

double distance_to(std::string_view stroke, const Vec3& point) {
  const auto corner = [&](std::size_t i) { return Vec3{stroke[i] - 48.0, stroke[i + 1] - 48.0, 0}; };
  double nearest = INFINITY;
  for (std::size_t i = 0; i + 2 < stroke.size(); i += 2) {
    const Vec3 along = corner(i + 2) - corner(i);
    const Vec3 offset = point - corner(i);
    nearest = std::min(nearest,
                       length(offset - std::clamp(dot(offset, along) / dot(along, along), 0.0, 1.0) * along));
  }
  return nearest;
}

void write_letter(const Tensor& pixels, const std::vector<std::string_view>& letter, double left,
                  double top) {
  const auto around = [](double start, double units, Index extent) {
    return std::views::iota(std::clamp<Index>(std::lround(start - 2), 0, extent),
                            std::clamp<Index>(std::lround(start + units * unit_pixels + 2), 0, extent));
  };
  for (const Index y : around(top, 9, pixels.extent(0))) {
    for (const Index x : around(left, 6, pixels.extent(1))) {
      const Vec3 point = 1 / unit_pixels * (to_vec3({x, y, 0}) - Vec3{left, top, 0});
      double ink = 0;
      for (const std::string_view stroke : letter)
        ink = std::max(ink, std::min(1.0, 1.1 - distance_to(stroke, point) * unit_pixels));
      for (std::uint8_t& part : std::span(pixels.data<std::uint8_t>() + 3 * (y * pixels.extent(1) + x), 3))
        part = static_cast<std::uint8_t>(std::lerp(part, 200, ink));
    }
  }
}

}  // namespace

void write_centred(const Tensor& pixels, std::string_view words, Index x, Index y) {
  double left = x - ((std::ssize(words) - 1) * advance_units + 6) * unit_pixels / 2;
  for (const char letter : words) {
    if (letter != ' ') write_letter(pixels, strokes.at(letter), std::round(left), y - 4 * unit_pixels);
    left += advance_units * unit_pixels;
  }
}

}  // namespace voxscope
