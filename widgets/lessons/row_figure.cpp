// A row of inputs over a row of outputs, under a plot that shares their ruler.

#include <QPainterPath>
#include <cmath>

#include "core/document/layer.h"
#include "widgets/lessons/ink.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

// From top to bottom.
struct Bands {
  QRectF title, plot, ruler, inputs, links, outputs, sum;
};

Bands bands_of(const Sheet& sheet, QRectF area) {
  const double spare = std::clamp(area.height() / sheet.em - 24, 0.0, 4.0);
  Bands bands{.title = sheet.cut_top(area, 2), .sum = sheet.cut_bottom(area, 4.6)};
  sheet.cut_bottom(area, 0.8);
  bands.outputs = sheet.cut_bottom(area, 2.4 + spare / 8);
  bands.links = sheet.cut_bottom(area, 3.2 + spare / 2);
  bands.inputs = sheet.cut_bottom(area, 2.4 + spare / 8);
  bands.ruler = sheet.cut_bottom(area, 2);
  bands.plot = area.adjusted(0, sheet.em, 0, -sheet.em);
  return bands;
}

// One scale for both methods, so that they can be compared by eye.
Window range_of(const Board& board) {
  Window range{INFINITY, -INFINITY};
  for (std::size_t method = 0; method < board.solutions.size(); ++method) {
    for (const bool in_input : {true, false}) {
      if (board.hidden && board.is_result({in_input})) continue;
      for (Index i = 0; i < (in_input ? board.exercise.from : board.exercise.to)[0]; ++i) {
        const double value = cell_value(board, method, {in_input, {i, 0, 0}});
        if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
      }
    }
  }
  if (range.low > range.high) return {};
  if (board.exercise.backward || range.low >= range.high) range.low = std::min(0.0, range.low);
  if (range.low >= range.high) range.high = range.low + std::max(1.0, std::abs(range.low));
  return range;
}

class RowFigure {
 public:
  RowFigure(Sheet& sheet, const QRectF& area, const Board& board, std::size_t method)
      : sheet_(sheet),
        board_(board),
        exercise_(board.exercise),
        method_(method),
        solution_(board.solutions[method]),
        bands_(bands_of(sheet, area)),
        range_(range_of(board)) {}

  void draw() {
    sheet_.write(bands_.title, qt(describe(exercise_.methods[method_], exercise_)), sheet_.inks.text, 1.1,
                 Sheet::Weight::bold);
    for (const double value : {range_.low, range_.high})
      sheet_.line({bands_.plot.left(), y_of(value)}, {bands_.plot.right(), y_of(value)}, sheet_.inks.line, 1);
    draw_ruler();
    if (!board_.hidden) draw_curve();
    draw_inputs();
    draw_samples();
    if (!board_.hidden) draw_links();
    for (Index i = 0; i < exercise_.from[0]; ++i) draw_cell({true, {i, 0, 0}});
    for (Index i = 0; i < exercise_.to[0]; ++i) draw_cell({false, {i, 0, 0}});
    sheet_.write_sum(bands_.sum, board_, method_);
  }

  void draw_captions(double width) const {
    const auto caption = [&](double y, const QString& words, const QColor& colour) {
      sheet_.write({bands_.plot.left() - width, y - sheet_.em, width - 0.6 * sheet_.em, 2 * sheet_.em}, words,
                   colour, 0.9, Sheet::Weight::plain, Qt::AlignRight | Qt::AlignVCenter);
    };
    for (const double value : {range_.low, range_.high})
      caption(y_of(value), qt(plain_number(value)), sheet_.inks.quiet);
    caption(bands_.ruler.top() + sheet_.em, "Position", sheet_.inks.quiet);
    caption(bands_.inputs.center().y(), "Input", sheet_.inks.input);
    caption(bands_.outputs.center().y(), "Output", sheet_.inks.output);
    if (exercise_.backward) caption(bands_.links.center().y(), "Gradient ↑", sheet_.inks.quiet);
  }

 private:
  double x_of(double position) const {
    return bands_.plot.left() +
           bands_.plot.width() * (position + 0.5) / static_cast<double>(exercise_.from[0]);
  }

  double y_of(double value) const {
    return bands_.plot.bottom() - bands_.plot.height() * (value - range_.low) / (range_.high - range_.low);
  }

  QRectF area_of(const Place& place) const {
    const QRectF& band = place.in_input ? bands_.inputs : bands_.outputs;
    const double width =
        band.width() / static_cast<double>((place.in_input ? exercise_.from : exercise_.to)[0]);
    return {band.left() + width * static_cast<double>(place.index[0]), band.top(), width, band.height()};
  }

  bool shows(const Place& place) const {
    return !(board_.hidden && board_.is_result(place)) && std::isfinite(cell_value(board_, method_, place));
  }

  void draw_ruler() const {
    const double y = bands_.ruler.top();
    const double pitch = x_of(1) - x_of(0);
    sheet_.line(bands_.ruler.topLeft(), bands_.ruler.topRight(), sheet_.inks.quiet, 1.5);
    for (int tick = 0; solution_.ruler_start() + tick <= exercise_.from[0] - 0.5; ++tick) {
      const double x = x_of(solution_.ruler_start() + tick);
      sheet_.line({x, y}, {x, y + 0.4 * sheet_.em}, sheet_.inks.quiet, 1.5);
      sheet_.write({x - pitch / 2, y + 0.5 * sheet_.em, pitch, 1.3 * sheet_.em}, QString::number(tick),
                   sheet_.inks.quiet, 0.9);
    }
  }

  void draw_curve() const {
    if (exercise_.backward) return;
    // An odd number to each cell would miss its centre, where the curve has its corners.
    const Index count = exercise_.from[0] * 2 * std::max<Index>(8, 200 / exercise_.from[0]) + 1;
    QPainterPath curve;
    bool joined = false;
    for (double i = 0; const double value : curve_of(solution_, count)) {
      const QPointF point(bands_.plot.left() + bands_.plot.width() * i++ / static_cast<double>(count - 1),
                          y_of(value));
      if (std::isfinite(value)) (joined ? curve.lineTo(point) : curve.moveTo(point));
      joined = std::isfinite(value);
    }
    sheet_.painter.strokePath(curve, QPen(sheet_.inks.wash(sheet_.inks.input, 0.75), 0.14 * sheet_.em));
  }

  void draw_inputs() const {
    for (Index i = 0; i < exercise_.from[0]; ++i) {
      if (!shows({true, {i, 0, 0}})) continue;
      const QPointF point(x_of(i), y_of(cell_value(board_, method_, {true, {i, 0, 0}})));
      if (exercise_.backward) sheet_.line(point, {point.x(), y_of(0)}, sheet_.inks.input, 0.14 * sheet_.em);
      sheet_.dot(point, 0.45 * sheet_.em, sheet_.inks.input);
    }
  }

  void draw_samples() const {
    const AxisMap map = solution_.resizing.maps()[0];
    for (Index i = 0; i < exercise_.to[0]; ++i) {
      const Place place{false, {i, 0, 0}};
      const bool chosen = exercise_.chosen == place;
      const QPointF foot(x_of(solution_.sample_at(0, i)), bands_.ruler.top());
      if (shows(place)) {
        const QPointF point(foot.x(), y_of(cell_value(board_, method_, place)));
        sheet_.line(foot, point, sheet_.inks.wash(sheet_.inks.output, chosen ? 1 : 0.45), chosen ? 2 : 1,
                    chosen ? Qt::SolidLine : Qt::DashLine);
        if (pools(solution_.resizing.convention)) {
          sheet_.line({x_of(map.taps(i).begin - 0.42), point.y()}, {x_of(map.taps(i).end - 0.58), point.y()},
                      sheet_.inks.output, 0.14 * sheet_.em);
        }
        sheet_.diamond(point, (chosen ? 0.55 : 0.4) * sheet_.em);
      }
      sheet_.diamond(foot, 0.3 * sheet_.em);
    }
  }

  QLineF line_of(Index input, Index output) const {
    return {area_of({true, {input, 0, 0}}).center().x(), bands_.links.top(),
            area_of({false, {output, 0, 0}}).center().x(), bands_.links.bottom()};
  }

  void draw_links() const {
    const AxisMap map = solution_.resizing.maps()[0];
    for (Index output = 0; output < exercise_.to[0]; ++output) {
      for (Index input = map.taps(output).begin; const double weight : map.weights(output)) {
        const QLineF line = line_of(input++, output);
        if (weight != 0) sheet_.line(line.p1(), line.p2(), sheet_.inks.wash(sheet_.inks.quiet, 0.5), 1);
      }
    }
    const bool from_input = exercise_.chosen && exercise_.chosen->in_input;
    const QColor& colour = from_input ? sheet_.inks.output : sheet_.inks.input;
    for (const Link& link : solution_.links) {
      const QLineF line = line_of(link.input[0], link.output[0]);
      sheet_.line(line.p1(), line.p2(), colour, 1.5 + 0.25 * sheet_.em * link.weight);
    }
    if (solution_.resizing.convention == Convention::max_pool) return;
    // Where cells are narrow, neighbouring weights take turns at two heights.
    const double pitch = area_of({!from_input}).width();
    for (int turn = 0; const Link& link : solution_.links) {
      const double along = pitch < 5.5 * sheet_.em && turn++ % 2 == 1 ? 0.55 : 0.25;
      if (pitch < 2.2 * sheet_.em && solution_.links.size() > 2) break;
      sheet_.tag(line_of(link.input[0], link.output[0]).pointAt(from_input ? 1 - along : along),
                 qt(plain_number(link.weight)), colour);
    }
  }

  void draw_cell(const Place& place) {
    const QRectF area = area_of(place);
    const QColor& colour = sheet_.inks.of(place);
    const bool lit = exercise_.chosen == place || weight_to_chosen(board_, method_, place);
    const bool is_label = exercise_.labels && shows(place);
    const QColor fill =
        is_label ? label_fill(board_, method_, place) : sheet_.inks.wash(colour, lit ? 0.38 : 0.1);
    const QRectF box = area.adjusted(1.5, 0, -1.5, 0);
    sheet_.painter.fillRect(box, fill);
    sheet_.outline(box, lit ? colour : sheet_.inks.wash(colour, 0.5), lit ? 0.18 * sheet_.em : 1);
    sheet_.write(box.adjusted(0.1 * box.width(), 0, -0.1 * box.width(), 0), cell_text(board_, method_, place),
                 is_label ? text_over(fill) : sheet_.inks.text, 1.25);
    sheet_.cells.push_back({place, method_, area});
  }

  Sheet& sheet_;
  const Board& board_;
  const Exercise& exercise_;
  std::size_t method_;
  const Solution& solution_;
  Bands bands_;
  Window range_;
};

}  // namespace

void draw_rows(Sheet& sheet, QRectF area, const Board& board) {
  const double captions = 5 * sheet.em;
  area.setLeft(area.left() + captions);
  for (std::size_t method = 0;
       const QRectF& column : columns_of(area, board.solutions.size(), 2 * sheet.em)) {
    RowFigure figure(sheet, column, board, method);
    figure.draw();
    if (method++ == 0) figure.draw_captions(captions);
  }
}

}  // namespace voxscope
