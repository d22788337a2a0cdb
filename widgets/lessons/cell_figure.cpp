// Eight corners of a cell in 3D, beside each method's sum.

#include <QtMath>

#include "widgets/lessons/figure.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr Vec3 middle{0.5, 0.5, 0.5};
constexpr Index3 corners{2, 2, 2};

Vec3 sample_of(const Solution& solution, const Index3& output) {
  return {solution.sample_at(0, output[0]), solution.sample_at(1, output[1]),
          solution.sample_at(2, output[2])};
}

QRectF box_at(QPointF centre, double width, double height) {
  return {centre.x() - width / 2, centre.y() - height / 2, width, height};
}

class CellFigure {
 public:
  CellFigure(Sheet& sheet, const FigureState& board)
      : sheet_(sheet), board_(board), camera_(sheet.targets.camera) {}

  void draw() {
    add_corners();
    if (!board_.exercise.point && !board_.hidden) add_samples();
    if (const std::optional<Vec3> point = cell_point(board_)) add_point(*point);
    const Vec3 away = cross(camera_.right(), camera_.down());
    std::ranges::stable_sort(shapes_, {}, [&](const Shape& shape) { return -dot(shape.place, away); });
    for (const Shape& shape : shapes_) shape.draw();
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3 beside =
          std::array<Vec3, 3>{{{0.5, 1.06, -0.03}, {-0.04, 0.5, -0.03}, {1.03, 1.03, 0.5}}}[axis];
      sheet_.write(box_at(camera_.project(beside), sheet_.em, 1.5 * sheet_.em), QString(QChar("xyz"[axis])),
                   sheet_.inks.quiet);
    }
    for (Index i = 0; i < count_of(corners); ++i) label_corner({true, index_at(i, corners)});
  }

  QString legend() const {
    const QString point = cell_point(board_) ? "The orange ball is the point. " : "";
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
    return std::abs(weight_to_chosen(board_, board_.focus, place).value_or(0));
  }
  double corner_radius(const CellAddress& place) const { return 0.018 + 0.07 * std::cbrt(weight_of(place)); }

  void add_ball(const Vec3& place, double radius, const QColor& colour) {
    shapes_.push_back({place, [=, this] {
                         const QPointF centre = camera_.project(place);
                         const double pixels = radius * camera_.edge;
                         QRadialGradient shading(centre - QPointF(pixels, pixels) / 3, 1.5 * pixels);
                         shading.setStops({{0, colour.lighter(125)}, {1, colour.darker(150)}});
                         sheet_.painter.setPen(Qt::NoPen);
                         sheet_.painter.setBrush(shading);
                         sheet_.painter.drawEllipse(centre, pixels, pixels);
                       }});
  }

  // It counts as lying at its far end, so that the balls on its ends cover it.
  void add_rod(const Vec3& from, const Vec3& to, const QColor& colour, Qt::PenStyle style) {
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
          add_rod(to_vec3(corner), end, sheet_.inks.wash(sheet_.inks.quiet, 0.8), Qt::SolidLine);
      }
    }
  }

  // Outputs beyond the cell only repeat its faces.
  void add_samples() {
    for (Index i = 0; i < count_of(board_.exercise.to); ++i) {
      const CellAddress place{false, index_at(i, board_.exercise.to)};
      const Vec3 sample = sample_of(board_.solutions[board_.focus], place.index);
      if (std::ranges::min(sample) < 0 || std::ranges::max(sample) > 1) continue;
      const double radius = (0.35 + 0.5 * std::cbrt(weight_of(place))) * sheet_.em;
      shapes_.push_back({sample, [=, this] { sheet_.diamond(camera_.project(sample), radius); }});
      sheet_.targets.cells.push_back(
          {place, board_.focus, box_at(camera_.project(sample), sheet_.em, sheet_.em)});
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
      add_rod(from, to, sheet_.inks.output, Qt::DotLine);
    }
    add_ball(point, 0.04, sheet_.inks.output);
  }

  void label_corner(const CellAddress& place) {
    const QPointF ball = camera_.project(to_vec3(place.index));
    const std::optional<double> weight = weight_to_chosen(board_, board_.focus, place);
    const QString words =
        (weight ? qt(plain_number(*weight)) + " × " : "") + cell_text(board_, board_.focus, place);
    const double away = camera_.edge * corner_radius(place) + 0.9 * sheet_.em;
    const QPointF centre = ball + QPointF(0, place.index[1] == 0 ? -away : away);
    sheet_.tag(centre, words, sheet_.inks.input);
    const double width = std::max(3.0, 0.6 * words.size() + 0.6) * sheet_.em;
    sheet_.targets.cells.push_back({place, board_.focus, box_at(centre, width, 1.5 * sheet_.em)});
  }

  Sheet& sheet_;
  const FigureState& board_;
  const CellCamera& camera_;
  std::vector<Shape> shapes_;
  bool has_samples_ = false;
};

}  // namespace

Vec3 CellCamera::right() const {
  return {std::cos(qDegreesToRadians(turn_degrees)), 0, std::sin(qDegreesToRadians(turn_degrees))};
}

Vec3 CellCamera::down() const {
  const double tilt = qDegreesToRadians(tilt_degrees);
  return std::cos(tilt) * Vec3{0, 1, 0} - std::sin(tilt) * cross(right(), {0, 1, 0});
}

QPointF CellCamera::project(const Vec3& point) const {
  return centre + edge * QPointF(dot(point - middle, right()), dot(point - middle, down()));
}

std::optional<Vec3> cell_point(const FigureState& board) {
  const Exercise& exercise = board.exercise;
  if (exercise.stage != Stage::cell) return std::nullopt;
  if (exercise.point || !exercise.chosen || exercise.chosen->in_input || board.hidden) return exercise.point;
  return sample_of(board.solutions[board.focus], exercise.chosen->index);
}

void draw_cell(Sheet& sheet, QRectF area, const FigureState& board) {
  const QRectF legend = sheet.cut_bottom(area, 1.6);
  QRectF words = area;
  words.setLeft(area.left() + 0.66 * area.width());
  area.setRight(words.left());
  sheet.targets.camera.centre = area.center();
  sheet.targets.camera.edge =
      std::max(1.0, std::min(area.width() - 7 * sheet.em, area.height() - 3 * sheet.em) / 1.42);
  CellFigure figure(sheet, board);
  figure.draw();
  const std::size_t methods = board.solutions.size();
  sheet.write(
      legend,
      figure.legend() + (methods > 1 && !board.hidden ? " Shown: " + board.title(board.focus) + '.' : ""),
      sheet.inks.quiet, 0.9);

  const double ems = std::min(14.0, words.height() / sheet.em / static_cast<double>(methods));
  words.setTop(words.center().y() - ems * sheet.em * static_cast<double>(methods) / 2);
  for (std::size_t method = 0; method < methods; ++method) {
    QRectF block = sheet.cut_top(words, ems);
    sheet.targets.handles.push_back({Handle::Kind::method, block, {}, method});
    sheet.write(sheet.cut_top(block, 1.8), board.title(method),
                method == board.focus ? sheet.inks.text : sheet.inks.quiet, 1.1, Sheet::Weight::bold);
    sheet.write_sum(block, board, method);
  }
}

}  // namespace voxscope
