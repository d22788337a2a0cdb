#pragma once

#include <QPainter>

#include "app/library/scene.h"
#include "widgets/lessons/figure_state.h"

namespace voxscope {

/// Inputs are blue and outputs orange, from Okabe and Ito's palette for colour-blind viewers. Nothing is told
/// by colour alone.
struct FigureColours {
  explicit FigureColours(const QPalette& palette);

  QColor paper;
  QColor text;
  QColor quiet;
  QColor line;
  QColor input;
  QColor output;

  const QColor& of(const CellAddress& place) const { return place.in_input ? input : output; }
  /// Where several methods share a plot. The first has the outputs' colour.
  QColor of_method(std::size_t method) const;
  /// `colour`, thinned with the paper.
  QColor wash(const QColor& colour, double share) const;
};

/// Where a figure drew a cell.
struct CellArea {
  CellAddress place;
  std::size_t method = 0;
  QRectF area;
};

/// A part of a figure that takes the pointer.
struct Handle {
  enum class Kind { method, point, frequency, magnifier };

  Kind kind = Kind::method;
  QRectF area;
  /// What its left and right edges stand for.
  ValueRange range;
  std::size_t method = 0;
};

/// How the cell is looked at: x runs right, y down and z away, as in a stack of pictures.
struct CellCamera {
  double turn_degrees = 24;
  double tilt_degrees = 17;
  /// The cell's middle and the length of its edges, in the figure's pixels.
  QPointF centre;
  double edge = 1;

  Vec3 right() const;
  Vec3 down() const;
  QPointF project(const Vec3& point) const;
};

/// Where a figure drew what can be clicked or dragged.
struct Targets {
  std::vector<CellArea> cells;
  std::vector<Handle> handles;
  CellCamera camera;
};

/// An area with a range of numbers along each side.
struct Plot {
  QRectF area;
  ValueRange across;
  ValueRange up;

  double x(double number) const {
    return area.left() + area.width() * (number - across.low) / (across.high - across.low);
  }
  double y(double number) const {
    return area.bottom() - area.height() * (number - up.low) / (up.high - up.low);
  }
  QPointF at(double along, double value) const { return {x(along), y(value)}; }
};

/// A painter with what the figures share. Lengths are multiples of `em`, so that all grows with the type.
class Sheet {
 public:
  Sheet(QPainter& target, const QPalette& palette, double type_size)
      : painter(target), inks(palette), em(type_size) {}

  enum class Weight { plain, bold };

  /// On one line, shrunk to fit. Left out if it would be too small to read.
  void write(const QRectF& area, const QString& words, const QColor& colour, double size = 1,
             Weight weight = Weight::plain, Qt::Alignment alignment = Qt::AlignCenter) const;
  /// With fewer digits where that keeps it readable.
  void write_number(const QRectF& area, double number, const QColor& colour, double size) const;
  /// On as many lines as it takes, centred, and in smaller type if those do not fit.
  void write_wrapped(const QRectF& area, const QString& words, const QColor& colour, double size,
                     Weight weight = Weight::plain, Qt::Alignment vertical = Qt::AlignTop) const;
  /// On a patch of paper, over whatever is there.
  void tag(QPointF centre, const QString& words, const QColor& colour) const;
  void line(QPointF from, QPointF to, const QColor& colour, double width,
            Qt::PenStyle style = Qt::SolidLine) const;
  void dot(QPointF centre, double radius, const QColor& colour) const;
  /// The mark of an output's sample.
  void diamond(QPointF centre, double radius, const QColor& colour = {}) const;
  void outline(const QRectF& area, const QColor& colour, double width) const;
  /// A method's colour and dashes.
  QPen pen_of(std::size_t method) const;
  /// Through points that are in the plot's numbers. It breaks where they are not finite.
  void curve(const Plot& plot, const QPolygonF& points, const QPen& pen) const;
  /// A faint line across the plot, with its value on the left.
  void level(const Plot& plot, double value) const;
  /// Under a plot, with a tick at every multiple of `step`.
  void ruler(const Plot& plot, double y, double step) const;
  /// The chosen cell's heading and sum, or a hint if none is chosen.
  void write_sum(const QRectF& area, const FigureState& board, std::size_t method) const;

  /// Takes a band of `ems` off one end of `area`.
  QRectF cut_top(QRectF& area, double ems) const;
  QRectF cut_bottom(QRectF& area, double ems) const;

  QPainter& painter;
  const FigureColours inks;
  const double em;
  /// Hints are left out.
  bool exporting = false;
  Targets targets;
};

/// `count` points of a function, from one end to the other.
QPolygonF traced(double from, double to, int count, const std::function<double(double)>& function);

/// A cell's value, or a question mark while it is hidden.
QString cell_text(const FigureState& board, std::size_t method, const CellAddress& place);
void write_cell(const Sheet& sheet, const QRectF& area, const FigureState& board, std::size_t method,
                const CellAddress& place, const QColor& colour, double size);
double cell_value(const FigureState& board, std::size_t method, const CellAddress& place);

/// The weight that joins a cell to the chosen one, if any does.
std::optional<double> weight_to_chosen(const FigureState& board, std::size_t method,
                                       const CellAddress& place);

/// A fill for a label, which also shows its number.
QColor label_fill(const FigureState& board, std::size_t method, const CellAddress& place);
/// Black or white, whichever reads better.
QColor text_over(const QColor& fill);

/// Equal columns with gaps between them.
std::vector<QRectF> columns_of(const QRectF& area, std::size_t count, double gap);

}  // namespace voxscope
