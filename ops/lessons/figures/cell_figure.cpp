// Eight corners of a cell in 3D, beside each method's sum.

#include <cmath>
#include <numbers>

#include "ops/lessons/figures/sheet.h"

namespace voxscope::ink {
namespace {

constexpr Vec3 middle{0.5, 0.5, 0.5};
constexpr Index3 corners{2, 2, 2};

double radians(double degrees) {
  return degrees * std::numbers::pi / 180;
}

class CellFigure {
 public:
  CellFigure(Sheet& sheet, const FigureState& board)
      : sheet_(sheet), board_(board), camera_(sheet.targets.camera) {}

  void draw() {
    add_corners();
    if (!board_.array().point && !board_.hidden) add_samples();
    if (const std::optional<Vec3> point = board_.cell_point()) add_point(*point);
    const Vec3 away = cross(camera_.right(), camera_.down());
    std::ranges::stable_sort(shapes_, {}, [&](const Shape& shape) { return -dot(shape.place, away); });
    for (const Shape& shape : shapes_) shape.draw();
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 beside =
          std::array<Vec3, 3>{{{0.5, 1.06, -0.03}, {-0.04, 0.5, -0.03}, {1.03, 1.03, 0.5}}}[axis];
      sheet_.write(Rect::around(camera_.project(beside), sheet_.em, 1.5 * sheet_.em),
                   std::string(1, "xyz"[axis]), sheet_.inks.quiet);
    }
    for (Index i = 0; i < count_of(corners); ++i) label_corner({true, index_at(i, corners)});
  }

  std::string legend() const {
    const std::string point = board_.cell_point() ? "The orange ball is the point. " : "";
    if (board_.hidden) return point + "Blue balls are the inputs.";
    return point + "A corner's volume is its weight." +
           (has_samples_ ? " Diamonds are outputs in the cell." : "");
  }

 private:
  // They are drawn from the back to the front.
  struct Shape {
    Vec3 place;
    std::function<void()> draw;
  };

  double weight_of(const CellAddress& place) const {
    return std::abs(board_.weight_to_chosen(board_.focus, place).value_or(0));
  }
  double corner_radius(const CellAddress& place) const { return 0.018 + 0.07 * std::cbrt(weight_of(place)); }

  void add_ball(const Vec3& place, double radius, const Colour& colour) {
    shapes_.push_back(
        {place, [=, this] {
           const Point centre = camera_.project(place);
           const double pixels = radius * camera_.edge;
           sheet_.dot(centre, pixels, colour);
           const Rect shine = Rect::around(centre - 0.35 * Point{pixels, pixels}, pixels / 2, pixels / 2);
           sheet_.drawing.marks.emplace_back(Box{shine, Colour{white.rgb, 0.35}, {}, pixels / 4});
         }});
  }

  // It counts as lying at its far end, so that the balls on its ends cover it.
  void add_rod(const Vec3& from, const Vec3& to, const Colour& colour, Stroke style) {
    const Vec3 away = cross(camera_.right(), camera_.down());
    shapes_.push_back({(dot(from, away) > dot(to, away) ? from : to) + 0.01 * away, [=, this] {
                         sheet_.line(camera_.project(from), camera_.project(to), colour, 0.12 * sheet_.em,
                                     style);
                       }});
  }

  void add_corners() {
    for (Index i = 0; i < count_of(corners); ++i) {
      const Index3 corner = index_at(i, corners);
      add_ball(to_vec3(corner), corner_radius({true, corner}), sheet_.inks.input);
      for (int axis = 0; axis < 3; ++axis) {
        Vec3 end = to_vec3(corner);
        end[axis] = 1;
        if (corner[axis] == 0)
          add_rod(to_vec3(corner), end, sheet_.inks.wash(sheet_.inks.quiet, 0.8), Stroke::solid);
      }
    }
  }

  // Outputs beyond the cell only repeat its faces.
  void add_samples() {
    for (Index i = 0; i < count_of(board_.array().to); ++i) {
      const CellAddress place{false, index_at(i, board_.array().to)};
      const Vec3 sample = board_.solutions[board_.focus].sample_of(place.index);
      if (std::ranges::min(sample) < 0 || std::ranges::max(sample) > 1) continue;
      const double radius = (0.35 + 0.5 * std::cbrt(weight_of(place))) * sheet_.em;
      shapes_.push_back(
          {sample, [=, this] { sheet_.diamond(camera_.project(sample), radius, sheet_.inks.output); }});
      sheet_.targets.cells.push_back(
          {place, board_.focus, Rect::around(camera_.project(sample), sheet_.em, sheet_.em)});
      has_samples_ = true;
    }
  }

  void add_point(const Vec3& point) {
    // Lines to the faces give the point its depth.
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 from = point;
      Vec3 to = point;
      from[axis] = std::min(0.0, from[axis]);
      to[axis] = std::max(1.0, to[axis]);
      add_rod(from, to, sheet_.inks.output, Stroke::dotted);
    }
    add_ball(point, 0.04, sheet_.inks.output);
  }

  void label_corner(const CellAddress& place) {
    const Point ball = camera_.project(to_vec3(place.index));
    const std::optional<double> weight = board_.weight_to_chosen(board_.focus, place);
    const std::string words =
        (weight ? plain_number(*weight) + " × " : "") + plain_number(board_.value_of(board_.focus, place));
    const double away = camera_.edge * corner_radius(place) + 0.9 * sheet_.em;
    const Point centre = ball + Point(0, place.index[1] == 0 ? -away : away);
    const Rect tag = sheet_.tag(centre, words, sheet_.inks.input);
    if (board_.array().chosen == place) sheet_.outline(tag.grown(0.25 * sheet_.em), sheet_.inks.input, 2);
    sheet_.targets.cells.push_back({place, board_.focus, tag.grown(0.5 * sheet_.em)});
  }

  Sheet& sheet_;
  const FigureState& board_;
  const CellCamera& camera_;
  std::vector<Shape> shapes_;
  bool has_samples_ = false;
};

}  // namespace

Vec3 CellCamera::right() const {
  return {std::cos(radians(turn_degrees)), 0, std::sin(radians(turn_degrees))};
}

Vec3 CellCamera::down() const {
  const double tilt = radians(tilt_degrees);
  return std::cos(tilt) * Vec3{0, 1, 0} - std::sin(tilt) * cross(right(), {0, 1, 0});
}

Point CellCamera::project(const Vec3& point) const {
  return centre + edge * Point(dot(point - middle, right()), dot(point - middle, down()));
}

void draw_cell(Sheet& sheet, Rect area, const FigureState& board) {
  const Rect legend = sheet.cut_bottom(area, 1.6);
  Rect words = area.adjusted(0.66 * area.width, 0, 0, 0);
  area.width -= words.width;
  sheet.targets.camera.centre = area.centre();
  sheet.targets.camera.edge =
      std::max(1.0, std::min(area.width - 6 * sheet.em, area.height - 5 * sheet.em) / 1.42);
  CellFigure figure(sheet, board);
  figure.draw();
  const std::size_t methods = board.solutions.size();
  sheet.write(
      legend,
      figure.legend() + (methods > 1 && !board.hidden ? " Shown: " + board.title(board.focus) + '.' : ""),
      sheet.inks.quiet, 0.9);

  const double ems = std::min(14.0, words.height / sheet.em / static_cast<double>(methods));
  words.top = words.centre().y - ems * sheet.em * static_cast<double>(methods) / 2;
  for (std::size_t method = 0; method < methods; ++method) {
    Rect block = sheet.cut_top(words, ems);
    sheet.targets.handles.push_back({Handle::Kind::method, block, {}, method});
    sheet.write(sheet.cut_top(block, 1.8), board.title(method),
                method == board.focus ? sheet.inks.text : sheet.inks.quiet, 1.1, Sheet::Weight::bold);
    sheet.write_sum(block, board, method);
  }
}

}  // namespace voxscope::ink
