#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// What a figure is made of. The window, the slides and the page paint these marks, and know nothing else of
// it.
namespace voxscope::ink {

/// In the figure's pixels, with y down.
struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  friend Point operator*(double factor, Point point) { return {factor * point.x, factor * point.y}; }
  bool operator==(const Point&) const = default;
};

struct Rect {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  static Rect between(Point first, Point last) {
    return {first.x, first.y, last.x - first.x, last.y - first.y};
  }
  static Rect around(Point centre, double across, double down) {
    return {centre.x - across / 2, centre.y - down / 2, across, down};
  }

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  /// At these shares of the width and the height.
  Point at(double across, double down) const { return {left + across * width, top + down * height}; }
  Point centre() const { return at(0.5, 0.5); }
  /// With each side moved to the right or down.
  Rect adjusted(double to_left, double to_top, double to_right, double to_bottom) const {
    return between({left + to_left, top + to_top}, {right() + to_right, bottom() + to_bottom});
  }
  Rect grown(double margin) const { return adjusted(-margin, -margin, margin, margin); }
  bool contains(Point point) const {
    return point.x >= left && point.x <= right() && point.y >= top && point.y <= bottom();
  }
  bool operator==(const Rect&) const = default;
};

struct Colour {
  /// 0xrrggbb.
  std::uint32_t rgb = 0;
  double opacity = 1;

  bool operator==(const Colour&) const = default;
};

constexpr Colour black{0x000000};
constexpr Colour white{0xffffff};

/// Its joins are round, and so are its ends unless it has dashes.
struct Pen {
  Colour colour;
  double width = 1;
  /// The lengths of dashes and gaps in turn, as multiples of the width.
  std::vector<double> dashes;

  bool operator==(const Pen&) const = default;
};

/// A line through points, or with a fill, a polygon.
struct Path {
  std::vector<Point> points;
  Pen pen;
  std::optional<Colour> fill;

  bool operator==(const Path&) const = default;
};

/// A rectangle, whose corners may be so round that it is a disc. With neither those nor a pen, its edges are
/// hard, so that neighbours leave no seam.
struct Box {
  Rect area;
  std::optional<Colour> fill;
  std::optional<Pen> pen;
  double radius = 0;

  bool operator==(const Box&) const = default;
};

enum class Align { left, centre, right };

/// One line of text.
struct Label {
  /// On its baseline.
  Point at;
  std::string words;
  Colour colour;
  int size = 12;
  bool bold = false;
  Align align = Align::centre;

  bool operator==(const Label&) const = default;
};

struct Pixels {
  int width = 0;
  int height = 0;
  /// Red, green, blue and 255 for each, row by row.
  std::vector<std::uint8_t> bytes;
};

/// It has one pixel for each of the screen's, so a painter only copies it.
struct Raster {
  Rect area;
  std::shared_ptr<const Pixels> pixels;

  bool operator==(const Raster& other) const {
    return area == other.area && pixels->bytes == other.pixels->bytes;
  }
};

using Mark = std::variant<Path, Box, Label>;

/// The paper, then the rasters, and then the marks in order.
struct Drawing {
  Colour paper;
  std::vector<Raster> rasters;
  std::vector<Mark> marks;

  bool operator==(const Drawing&) const = default;
};

/// What a figure borrows from the libraries of whatever paints it.
struct Toolkit {
  /// In the painter's typeface, as a multiple of its size.
  std::function<double(const std::string& words, bool bold)> text_width;
  /// The discrete Fourier transform of each row, in place.
  std::function<void(std::span<std::complex<float>> rows, int length)> transform_rows;
};

}  // namespace voxscope::ink
