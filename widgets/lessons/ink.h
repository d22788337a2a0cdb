#pragma once

#include <QPainter>

#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// Inputs are blue and outputs orange, from Okabe and Ito's palette for colour-blind viewers. Nothing is told
/// by colour alone.
struct Inks {
  explicit Inks(const QPalette& palette);

  QColor paper;
  QColor text;
  QColor quiet;
  QColor line;
  QColor input;
  QColor output;

  const QColor& of(const Place& place) const { return place.in_input ? input : output; }
  /// `colour`, thinned with the paper.
  QColor wash(const QColor& colour, double share) const;
};

/// Where a figure drew a cell.
struct CellArea {
  Place place;
  std::size_t method = 0;
  QRectF area;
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
  /// On a patch of paper, over whatever is there.
  void tag(QPointF centre, const QString& words, const QColor& colour) const;
  void line(QPointF from, QPointF to, const QColor& colour, double width,
            Qt::PenStyle style = Qt::SolidLine) const;
  void dot(QPointF centre, double radius, const QColor& colour) const;
  /// The mark of an output's sample.
  void diamond(QPointF centre, double radius) const;
  void outline(const QRectF& area, const QColor& colour, double width) const;
  /// The chosen cell's heading and sum, or a hint if none is chosen.
  void write_sum(const QRectF& area, const Board& board, std::size_t method) const;

  /// Takes a band of `ems` off one end of `area`.
  QRectF cut_top(QRectF& area, double ems) const;
  QRectF cut_bottom(QRectF& area, double ems) const;

  QPainter& painter;
  const Inks inks;
  const double em;
  /// Hints are left out.
  bool exporting = false;
  std::vector<CellArea> cells;
};

/// A cell's value, or a question mark while it is hidden.
QString cell_text(const Board& board, std::size_t method, const Place& place);
double cell_value(const Board& board, std::size_t method, const Place& place);

/// The weight that joins a cell to the chosen one, if any does.
std::optional<double> weight_to_chosen(const Board& board, std::size_t method, const Place& place);

/// A fill for a label, which also shows its number.
QColor label_fill(const Board& board, std::size_t method, const Place& place);
/// Black or white, whichever reads better.
QColor text_over(const QColor& fill);

/// Equal columns with gaps between them.
std::vector<QRectF> columns_of(const QRectF& area, std::size_t count, double gap);

void draw_rows(Sheet& sheet, QRectF area, const Board& board);
void draw_grids(Sheet& sheet, QRectF area, const Board& board);
void draw_statistics(Sheet& sheet, QRectF area, const Board& board);

}  // namespace voxscope
