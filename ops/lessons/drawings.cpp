// The pictures that come with the lessons. Each is a function from a place in the unit square to a colour.

#include <cmath>
#include <numbers>

#include "ops/lessons/picture.h"
#include "ops/sources/phantom.h"

namespace voxscope {
namespace {

double fraction(double number) {
  return number - std::floor(number);
}

bool is_between(double number, double low, double high) {
  return number >= low && number < high;
}

Vec3 grey(double level) {
  return {level, level, level};
}

Vec3 landscape(double x, double y) {
  if (y > 0.7 + 0.015 * std::sin(9 * x))
    return (1 + 0.07 * std::sin(150 * x + 9 * std::sin(70 * y)) * std::sin(130 * y)) * Vec3{78, 136, 62};
  if (y > 0.52 + 0.05 * std::sin(7 * x + 1) + 0.015 * std::sin(23 * x)) return {84, 118, 112};
  if (std::abs(y - 0.3 + 0.22 * x - 0.1 * x * x) < 0.003) return grey(35);
  if (std::hypot(x - 0.85, y - 0.33) < 0.06) return {255, 236, 170};
  return Vec3{84, 140, 214} + y * Vec3{190, 140, 50};
}

Vec3 wall(double x, double y) {
  for (const double left : {0.2, 0.5}) {
    const double across = std::abs(x - left - 0.06);
    const double down = std::abs(y - 0.55);
    if (across >= 0.06 || down >= 0.065) continue;
    const bool frame = across < 0.005 || down < 0.005 || across > 0.05 || down > 0.055;
    return frame ? grey(238) : Vec3{38, 58, 86};
  }
  if (is_between(x, 0.365, 0.455) && y > 0.58) return {34, 84, 70};
  const double course = 54 * y;
  const bool mortar = fraction(course) < 0.3 || fraction(22 * x + std::floor(course) / 2) < 0.12;
  return mortar ? Vec3{222, 208, 188} : Vec3{164, 68, 48};
}

// Bricks, a roof and a fence that recedes are what aliasing spoils in a photograph.
Vec3 house(double x, double y) {
  const double height = 0.17 - 0.09 * x;
  const double up = (0.97 - 0.14 * x - y) / height;
  if (is_between(up, 0, 1) && (fraction(20 * x + 24 * x * x) < 0.5 || is_between(up, 0.6, 0.7)))
    return grey(240);
  if (is_between(y, 0.24, 0.44) && std::abs(x - 0.41) < 0.17 + 0.75 * (y - 0.24))
    return fraction(40 * (x + 0.45 * y)) < 0.5 ? Vec3{58, 56, 68} : Vec3{126, 122, 134};
  if (is_between(x, 0.14, 0.68) && is_between(y, 0.44, 0.76)) return wall(x, y);
  return landscape(x, y);
}

Vec3 star(double x, double y) {
  if (std::hypot(x - 0.5, y - 0.5) > 0.46) return grey(128);
  // On a diagonal the sine is 0, and its sign would depend on the maths library.
  return grey(std::sin(36 * std::atan2(y - 0.5, x - 0.5)) > 1e-9 ? 224 : 32);
}

Vec3 disc(double x, double y) {
  return grey(std::hypot(x - 0.5, y - 0.5) < 0.3 ? 192 : 64);
}

// Lines of one pixel, between the grey of half their level and the grey of half their light.
Vec3 lines(double x, double y) {
  if (x < 0.25) return grey(128);
  return grey(x >= 0.75 ? 188 : 255 * std::floor(2 * fraction(64 * y)));
}

// Lines of one pixel again, in red and green, beside a few stars.
Vec3 lights(double x, double y) {
  if (x < 0.5) return fraction(64 * y) < 0.5 ? Vec3{255, 0, 0} : Vec3{0, 255, 0};
  const double column = std::floor(128 * x);
  const double row = std::floor(128 * y);
  return grey(fraction(std::numbers::phi * (column * column + 7 * row * row + column * row)) < 0.02 ? 255
                                                                                                    : 0);
}

struct Drawing {
  std::string name;
  Vec3 (*colour_at)(double x, double y);
  Index side;
  Index channels;
  /// Along each side of a pixel. One leaves edges hard.
  int samples;
};

const std::vector<Drawing> drawings{{"house", house, 192, 3, 3},
                                    {"star", star, 192, 1, 3},
                                    {"disc", disc, 32, 1, 1},
                                    {"lines", lines, 128, 1, 1},
                                    {"lights", lights, 128, 3, 1}};

SourcePtr drawn(const Drawing& how) {
  Image image = image_of(Tensor(DType::uint8, {1, how.channels, 1, how.side, how.side}));
  image.info.colour = how.channels == 3;
  const Index pixels = how.side * how.side;
  const auto place = [&](Index pixel, int sample) {
    return (pixel + (sample + 0.5) / how.samples) / how.side;
  };
  for (Index i = 0; i < pixels; ++i) {
    Vec3 sum{};
    for (int j = 0; j < how.samples * how.samples; ++j)
      sum = sum + how.colour_at(place(i % how.side, j % how.samples), place(i / how.side, j / how.samples));
    for (Index channel = 0; channel < how.channels; ++channel)
      image.voxels.data<std::uint8_t>()[channel * pixels + i] =
          std::lround(sum[channel] / (how.samples * how.samples));
  }
  return array_source(image);
}

}  // namespace

const std::vector<std::string>& picture_names() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> names(std::from_range, drawings | std::views::transform(&Drawing::name));
    names.emplace_back("head");
    return names;
  }();
  return all;
}

SourcePtr drawing(const std::string& name) {
  const auto found = std::ranges::find(drawings, name, &Drawing::name);
  return found != drawings.end() ? drawn(*found) : head_phantom();
}

}  // namespace voxscope
