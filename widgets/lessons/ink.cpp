#include "widgets/lessons/ink.h"

#include <QPainterPath>
#include <QPalette>
#include <cmath>
#include <set>

#include "core/base/text.h"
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

FigureColours::FigureColours(const QPalette& palette)
    : paper(palette.base().color()),
      text(palette.text().color()),
      quiet(palette.placeholderText().color()),
      line(palette.mid().color()),
      input(paper.lightness() < 128 ? QColor(0x56b4e9) : QColor(0x0072b2)),
      output(paper.lightness() < 128 ? QColor(0xe69f00) : QColor(0xc85500)) {}

QColor FigureColours::of_method(std::size_t method) const {
  constexpr std::array<QRgb, most_methods - 1> on_dark{0x2fc79a, 0xe08fc0, 0xf0e442, 0xe3e6eb};
  constexpr std::array<QRgb, most_methods - 1> on_light{0x008560, 0xa8477f, 0x857700, 0x1d232b};
  return method == 0 ? output : QColor((paper.lightness() < 128 ? on_dark : on_light).at(method - 1));
}

QColor FigureColours::wash(const QColor& colour, double share) const {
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

void Sheet::write_number(const QRectF& area, double number, const QColor& colour, double size) const {
  const QFontMetricsF readable(font_of(painter, std::min(size, 0.75) * em, false));
  QString words = qt(plain_number(number));
  for (int digits = 3; digits > 0 && readable.horizontalAdvance(words) > area.width(); --digits) {
    const double whole = std::round(number);
    const QString shorter = qt(std::abs(whole) >= std::pow(10, digits - 1) && std::abs(whole) < 1e6
                                   ? plain_number(whole)
                                   : text("{:.{}g}", number, digits));
    if (shorter.size() < words.size()) words = shorter;
  }
  write(area, words.replace("inf", "∞"), colour, size);
}

void Sheet::write_wrapped(const QRectF& area, const QString& words, const QColor& colour, double size,
                          Weight weight, Qt::Alignment vertical) const {
  // A term is never broken across lines.
  const QString kept = QString(words)
                           .replace(" × ", "\u00a0×\u00a0")
                           .replace("= ", "=\u00a0")
                           .replace(" to ", "\u00a0to\u00a0");
  const int flags = static_cast<int>(vertical | Qt::AlignHCenter) | Qt::TextWordWrap;
  const auto metrics = [&](double pixels) {
    return QFontMetricsF(font_of(painter, pixels, weight == Weight::bold));
  };
  const auto fits = [&](double pixels) {
    const QRectF taken = metrics(pixels).boundingRect(area, flags, kept);
    return taken.height() <= area.height() && taken.width() <= area.width();
  };
  // One line of slightly smaller type reads better than two.
  const double on_one_line = em * area.width() / (metrics(em).horizontalAdvance(kept) + em);
  double pixels = std::clamp(on_one_line, 0.9 * em, size * em);
  while (pixels > smallest_type && !fits(pixels)) --pixels;
  painter.setFont(font_of(painter, pixels, weight == Weight::bold));
  painter.setPen(colour);
  painter.drawText(area, flags, kept);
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

void Sheet::diamond(QPointF centre, double radius, const QColor& colour) const {
  painter.setPen(QPen(inks.paper, 1));
  painter.setBrush(colour.isValid() ? colour : inks.output);
  painter.drawPolygon(QPolygonF{{0, -radius}, {radius, 0}, {0, radius}, {-radius, 0}}.translated(centre));
}

void Sheet::outline(const QRectF& area, const QColor& colour, double width) const {
  painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(area.adjusted(width / 2, width / 2, -width / 2, -width / 2));
}

QPen Sheet::pen_of(std::size_t method) const {
  static const std::array<QList<qreal>, most_methods> dashes{
      {{}, {5, 2}, {1.5, 1.5}, {6, 1.5, 1.5, 1.5}, {3, 3}}};
  QPen pen(inks.of_method(method), 0.14 * em, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
  pen.setDashPattern(dashes.at(method));
  return pen;
}

void Sheet::curve(const Plot& plot, const QPolygonF& points, const QPen& pen) const {
  QPainterPath path;
  bool joined = false;
  for (const QPointF& point : points) {
    const bool finite = std::isfinite(point.y());
    if (finite)
      (joined ? path.lineTo(plot.at(point.x(), point.y())) : path.moveTo(plot.at(point.x(), point.y())));
    joined = finite;
  }
  painter.strokePath(path, pen);
}

void Sheet::level(const Plot& plot, double value) const {
  const double y = plot.y(value);
  line({plot.area.left(), y}, {plot.area.right(), y}, inks.line, 1);
  write({plot.area.left() - 3.5 * em, y - em, 3 * em, 2 * em}, qt(plain_number(value)), inks.quiet, 0.9,
        Weight::plain, Qt::AlignRight | Qt::AlignVCenter);
}

void Sheet::ruler(const Plot& plot, double y, double step) const {
  const double pitch = plot.area.width() * step / (plot.across.high - plot.across.low);
  line({plot.area.left(), y}, {plot.area.right(), y}, inks.quiet, 1.5);
  const double first = std::ceil(plot.across.low / step);
  const auto ticks = static_cast<int>(std::floor(plot.across.high / step) - first) + 1;
  for (int tick = 0; tick < ticks; ++tick) {
    const double number = (first + tick) * step;
    line({plot.x(number), y}, {plot.x(number), y + 0.4 * em}, inks.quiet, 1.5);
    write({plot.x(number) - 0.46 * pitch, y + 0.5 * em, 0.92 * pitch, 1.3 * em}, qt(plain_number(number)),
          inks.quiet, 0.9);
  }
}

void Sheet::write_sum(const QRectF& area, const FigureState& board, std::size_t method) const {
  const Solution& solution = board.solutions[method];
  QRectF rest = area;
  if (board.hidden) return;
  const bool shared =
      board.solutions.size() > 2 && board.exercise.stage != Stage::cell && !solution.heading.empty();
  write(cut_top(rest, 1.7), qt(solution.heading) + (shared ? ", by " + board.title(method) : ""), inks.quiet);
  if (solution.heading.empty() && method == board.focus && !exporting)
    return write(cut_top(rest, 1.5), "Click a cell to see its weights.", inks.wash(inks.quiet, 0.8), 0.9);
  write_wrapped(rest, qt(solution.sum), inks.text, 1.3);
}

QRectF Sheet::cut_top(QRectF& area, double ems) const {
  area.setTop(area.top() + ems * em);
  return {area.left(), area.top() - ems * em, area.width(), ems * em};
}

QRectF Sheet::cut_bottom(QRectF& area, double ems) const {
  area.setBottom(area.bottom() - ems * em);
  return {area.left(), area.bottom(), area.width(), ems * em};
}

QPolygonF traced(double from, double to, int count, const std::function<double(double)>& function) {
  QPolygonF points;
  for (int i = 0; i < count; ++i) {
    const double along = std::lerp(from, to, i / (count - 1.0));
    points << QPointF(along, function(along));
  }
  return points;
}

double cell_value(const FigureState& board, std::size_t method, const CellAddress& place) {
  const Exercise& exercise = board.exercise;
  const Index at = flat_index(place.index, place.in_input ? exercise.from : exercise.to);
  // Rounding to a narrow type may be the answer too.
  if (board.hidden && !board.is_result(place) && !exercise.values.empty()) return exercise.values[at];
  return (place.in_input ? board.solutions[method].inputs : board.solutions[method].outputs)[at];
}

QString cell_text(const FigureState& board, std::size_t method, const CellAddress& place) {
  if (board.hidden && board.is_result(place)) return "?";
  return qt(plain_number(cell_value(board, method, place))).replace("inf", "∞");
}

void write_cell(const Sheet& sheet, const QRectF& area, const FigureState& board, std::size_t method,
                const CellAddress& place, const QColor& colour, double size) {
  // Room for six signs, so that short and long numbers in a row have one size.
  size = std::min(size, std::max(0.75, area.width() / (3.5 * sheet.em)));
  if (board.hidden && board.is_result(place)) return sheet.write(area, "?", colour, size);
  sheet.write_number(area, cell_value(board, method, place), colour, size);
}

std::optional<double> weight_to_chosen(const FigureState& board, std::size_t method,
                                       const CellAddress& place) {
  const bool on_other_side = place.in_input != board.exercise.chosen.value_or(CellAddress{}).in_input;
  if (board.hidden || !on_other_side) return std::nullopt;
  for (const Link& link : board.solutions[method].links) {
    if ((place.in_input ? link.input : link.output) == place.index) return link.weight;
  }
  return std::nullopt;
}

QColor label_fill(const FigureState& board, std::size_t method, const CellAddress& place) {
  // Blue and orange are left to the outlines of inputs and outputs.
  constexpr std::array<QRgb, 4> fills{0x00694d, 0xcc79a7, 0xc4c4c4, 0x54402c};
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
