// Each kernel's frequency response, and for a wave, where its frequency folds to.

#include "app/library/lessons.h"
#include "widgets/lessons/figure.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr double nyquist = 0.5;

// Draws the title, the ruler and Nyquist's limit, and returns the room between them.
Plot framed(Sheet& sheet, QRectF area, const QString& title, ValueRange range) {
  sheet.write(sheet.cut_top(area, 1.8), title, sheet.inks.text, 1, Sheet::Weight::bold);
  const QRectF label = sheet.cut_top(area, 1.3);
  const QRectF ruler = sheet.cut_bottom(area, 1.8);
  const Plot plot{area, {0, highest_frequency}, range};
  sheet.painter.fillRect(QRectF(area.topLeft(), QPointF(plot.x(nyquist), area.bottom())),
                         sheet.inks.wash(sheet.inks.input, 0.1));
  sheet.line({plot.x(nyquist), area.top()}, {plot.x(nyquist), area.bottom()}, sheet.inks.input, 1.5,
             Qt::DashLine);
  sheet.write({area.left(), label.top(), 2 * (plot.x(nyquist) - area.left()), label.height()},
              "Nyquist limit", sheet.inks.input, 0.85);
  sheet.ruler(plot, ruler.top(), nyquist);
  return plot;
}

void draw_legend(Sheet& sheet, QRectF area, const FigureState& board) {
  for (std::size_t method = 0; method < board.exercise.methods.size(); ++method) {
    const QRectF entry = sheet.cut_top(area, 1.35);
    sheet.painter.setPen(sheet.pen_of(method));
    sheet.painter.drawLine(
        QLineF(entry.left(), entry.center().y(), entry.left() + 2.4 * sheet.em, entry.center().y()));
    sheet.write(entry.adjusted(3 * sheet.em, 0, 0, 0), board.title(method), sheet.inks.of_method(method), 0.9,
                Sheet::Weight::plain, Qt::AlignLeft | Qt::AlignVCenter);
  }
}

void draw_response(Sheet& sheet, const QRectF& area, const FigureState& board) {
  const Plot plot = framed(sheet, area, "Frequency response", {-0.28, 1.08});
  for (const double level : {0.0, 0.5, 1.0}) sheet.level(plot, level);
  if (board.hidden) return sheet.write(plot.area, "?", sheet.inks.quiet, 2.5);
  constexpr int points = 151;
  std::vector<double> frequencies;
  for (int i = 0; i < points; ++i) frequencies.push_back(highest_frequency * i / (points - 1));
  for (std::size_t method = 0; method < board.exercise.methods.size(); ++method) {
    const Method& how = board.exercise.methods[method];
    QPolygonF curve;
    for (const double gain : frequency_response(how, frequencies))
      curve << QPointF(frequencies[curve.size()], gain);
    sheet.curve(plot, curve, sheet.pen_of(method));
    if (!board.exercise.frequency) continue;
    // Samples hold the wave at every frequency that folds to the same place.
    const double alias = alias_of(*board.exercise.frequency);
    for (const double copy : {alias, 1 - alias, 1 + alias})
      sheet.dot(plot.at(copy, frequency_response(how, {copy})[0]), 0.3 * sheet.em,
                sheet.inks.of_method(method));
  }
}

void draw_folding(Sheet& sheet, const QRectF& area, const FigureState& board) {
  const double frequency = board.exercise.frequency.value();
  const double alias = alias_of(frequency);
  const Plot plot = framed(
      sheet, area, "The samples look like " + (board.hidden ? "?" : qt(plain_number(alias))), {0, 0.55});
  for (const double level : {0.0, nyquist}) sheet.level(plot, level);
  sheet.diamond(plot.at(frequency, 0), 0.5 * sheet.em, sheet.inks.text);
  if (board.hidden) return;
  sheet.curve(plot, traced(0, highest_frequency, 4, alias_of), QPen(sheet.inks.quiet, 0.12 * sheet.em));
  sheet.curve(plot, QPolygonF{{frequency, 0}, {frequency, alias}, {alias, alias}, {alias, 0}},
              QPen(sheet.inks.output, 0.12 * sheet.em, Qt::DotLine));
  sheet.dot(plot.at(frequency, alias), 0.35 * sheet.em, sheet.inks.input);
  sheet.diamond(plot.at(alias, 0), 0.42 * sheet.em);
}

}  // namespace

void draw_frequencies(Sheet& sheet, QRectF area, const FigureState& board) {
  const std::size_t methods = board.exercise.methods.size();
  if (methods > 1) draw_legend(sheet, sheet.cut_bottom(area, 1.35 * static_cast<double>(methods)), board);
  sheet.write(sheet.cut_bottom(area, 1.8), "cycles per sample", sheet.inks.quiet, 0.85, Sheet::Weight::plain,
              Qt::AlignHCenter | Qt::AlignTop);
  if (board.exercise.frequency) {
    sheet.targets.handles.push_back({Handle::Kind::frequency, area, {0, highest_frequency}, board.focus});
    draw_folding(sheet, sheet.cut_bottom(area, 0.42 * area.height() / sheet.em), board);
  }
  draw_response(sheet, area, board);
}

}  // namespace voxscope
