#include "widgets/lessons/ink.h"

#include <QPalette>
#include <cmath>
#include <set>

#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr double smallest_type = 8;

QFont font_of(const QPainter& painter, double pixels, bool bold) {
  QFont font = painter.font();
  font.setPixelSize(std::max(1, static_cast<int>(pixels)));
  font.setBold(bold);
  return font;
}

}  // namespace

Inks::Inks(const QPalette& palette)
    : paper(palette.base().color()),
      text(palette.text().color()),
      quiet(palette.placeholderText().color()),
      line(palette.mid().color()),
      input(paper.lightness() < 128 ? QColor(0x56b4e9) : QColor(0x0072b2)),
      output(paper.lightness() < 128 ? QColor(0xe69f00) : QColor(0xc85500)) {}

QColor Inks::wash(const QColor& colour, double share) const {
  const auto mix = [=](int from, int to) { return qRound(from + share * (to - from)); };
  return {mix(paper.red(), colour.red()), mix(paper.green(), colour.green()),
          mix(paper.blue(), colour.blue())};
}

void Sheet::write(const QRectF& area, const QString& words, const QColor& colour, double size, Weight weight,
                  Qt::Alignment alignment) const {
  double pixels = std::min(size * em, 0.8 * area.height());
  if (pixels < smallest_type) return;
  const double width =
      QFontMetricsF(font_of(painter, pixels, weight == Weight::bold)).horizontalAdvance(words);
  pixels *= std::min(1.0, area.width() / std::max(1.0, width));
  if (pixels < smallest_type) return;
  painter.setFont(font_of(painter, pixels, weight == Weight::bold));
  painter.setPen(colour);
  painter.drawText(area, static_cast<int>(alignment) | Qt::TextSingleLine | Qt::TextDontClip, words);
}

void Sheet::tag(QPointF centre, const QString& words, const QColor& colour) const {
  QRectF area(0, 0, QFontMetricsF(font_of(painter, 0.9 * em, true)).horizontalAdvance(words) + 0.6 * em,
              1.3 * em);
  area.moveCenter(centre);
  painter.setPen(QPen(colour, 1));
  painter.setBrush(inks.paper);
  painter.drawRoundedRect(area, 0.3 * em, 0.3 * em);
  write(area, words, colour, 0.9, Weight::bold);
}

void Sheet::line(QPointF from, QPointF to, const QColor& colour, double width, Qt::PenStyle style) const {
  painter.setPen(QPen(colour, width, style, Qt::RoundCap));
  painter.drawLine(from, to);
}

void Sheet::dot(QPointF centre, double radius, const QColor& colour) const {
  painter.setPen(QPen(inks.paper, 1));
  painter.setBrush(colour);
  painter.drawEllipse(centre, radius, radius);
}

void Sheet::diamond(QPointF centre, double radius) const {
  painter.setPen(QPen(inks.paper, 1));
  painter.setBrush(inks.output);
  painter.drawPolygon(QPolygonF{{0, -radius}, {radius, 0}, {0, radius}, {-radius, 0}}.translated(centre));
}

void Sheet::outline(const QRectF& area, const QColor& colour, double width) const {
  painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(area.adjusted(width / 2, width / 2, -width / 2, -width / 2));
}

void Sheet::write_sum(const QRectF& area, const Board& board, std::size_t method) const {
  const Solution& solution = board.solutions[method];
  QRectF rest = area;
  write(cut_top(rest, 1.7), qt(solution.heading), inks.quiet);
  if (board.hidden) return;
  if (solution.heading.empty() && method == 0 && !exporting)
    return write(cut_top(rest, 1.5), "Click a cell to see its weights.", inks.wash(inks.quiet, 0.8), 0.9);
  // A term is never broken across lines.
  const QString sum = qt(solution.sum)
                          .replace(" × ", "\u00a0×\u00a0")
                          .replace("= ", "=\u00a0")
                          .replace(" to ", "\u00a0to\u00a0");
  constexpr int flags = Qt::AlignHCenter | Qt::AlignTop | Qt::TextWordWrap;
  // One line of slightly smaller type reads better than two.
  const double on_one_line =
      em * rest.width() / (QFontMetricsF(font_of(painter, em, false)).horizontalAdvance(sum) + em);
  double pixels = std::clamp(on_one_line, 0.9 * em, 1.3 * em);
  while (pixels > smallest_type &&
         QFontMetricsF(font_of(painter, pixels, false)).boundingRect(rest, flags, sum).height() >
             rest.height())
    --pixels;
  painter.setFont(font_of(painter, pixels, false));
  painter.setPen(inks.text);
  painter.drawText(rest, flags, sum);
}

QRectF Sheet::cut_top(QRectF& area, double ems) const {
  area.setTop(area.top() + ems * em);
  return {area.left(), area.top() - ems * em, area.width(), ems * em};
}

QRectF Sheet::cut_bottom(QRectF& area, double ems) const {
  area.setBottom(area.bottom() - ems * em);
  return {area.left(), area.bottom(), area.width(), ems * em};
}

double cell_value(const Board& board, std::size_t method, const Place& place) {
  const Exercise& exercise = board.exercise;
  const Index at = flat_index(place.index, place.in_input ? exercise.from : exercise.to);
  // Rounding to a narrow type may be the answer too.
  if (board.hidden && !board.is_result(place) && !exercise.values.empty()) return exercise.values[at];
  return (place.in_input ? board.solutions[method].inputs : board.solutions[method].outputs)[at];
}

QString cell_text(const Board& board, std::size_t method, const Place& place) {
  if (board.hidden && board.is_result(place)) return "?";
  return qt(plain_number(cell_value(board, method, place))).replace("inf", "∞");
}

std::optional<double> weight_to_chosen(const Board& board, std::size_t method, const Place& place) {
  const bool on_other_side = place.in_input != board.exercise.chosen.value_or(Place{}).in_input;
  if (board.hidden || !on_other_side) return std::nullopt;
  for (const Link& link : board.solutions[method].links) {
    if ((place.in_input ? link.input : link.output) == place.index) return link.weight;
  }
  return std::nullopt;
}

QColor label_fill(const Board& board, std::size_t method, const Place& place) {
  constexpr std::array<QRgb, 4> fills{0x0072b2, 0x56b4e9, 0x009e73, 0xcc79a7};
  constexpr QRgb alarm = 0xf0e442;
  const Solution& solution = board.solutions[method];
  const std::set<double> known(std::from_range, solution.inputs);
  const auto found = known.find(cell_value(board, method, place));
  return found == known.end() ? alarm : fills[std::distance(known.begin(), found) % fills.size()];
}

QColor text_over(const QColor& fill) {
  return qGray(fill.rgb()) > 125 ? Qt::black : Qt::white;
}

std::vector<QRectF> columns_of(const QRectF& area, std::size_t count, double gap) {
  const double pitch = (area.width() + gap) / static_cast<double>(count);
  std::vector<QRectF> columns;
  for (std::size_t i = 0; i < count; ++i)
    columns.emplace_back(area.left() + pitch * static_cast<double>(i), area.top(), pitch - gap,
                         area.height());
  return columns;
}

}  // namespace voxscope
