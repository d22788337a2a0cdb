#include "widgets/charts/line_chart.h"

#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "app/library/scene.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

// Null where a curve has a gap.
const double* value_in(const Cell& cell) {
  const auto* value = std::get_if<double>(&cell);
  return value != nullptr && std::abs(*value) < 1e300 ? value : nullptr;
}

ValueRange range_of(const Table& table) {
  ValueRange range{INFINITY, -INFINITY};
  for (const std::vector<Cell>& row : table.rows) {
    for (const Cell& cell : std::span(row).subspan(1)) {
      if (const double* value = value_in(cell))
        range = {std::min(range.low, *value), std::max(range.high, *value)};
    }
  }
  if (range.high == range.low) range.high += std::max(1.0, std::abs(range.low));
  return range;
}

}  // namespace

QRectF LineChart::paint(const QWidget& widget, QPainter& painter) const {
  const QFontMetrics metrics = widget.fontMetrics();
  const QColor quiet = widget.palette().placeholderText().color();
  painter.setPen(quiet);
  const ValueRange range = range_of(table);
  if (range.high < range.low || table.rows.size() < 2) {
    painter.drawText(widget.rect(), Qt::AlignCenter | Qt::TextWordWrap, note);
    return {};
  }
  const QString low = short_number(range.low);
  const QString high = short_number(range.high);
  const int indent = 8 + std::max(metrics.horizontalAdvance(low), metrics.horizontalAdvance(high));
  const int key_lines = std::clamp<int>((colours.size() + 2) / 3, 1, 3);
  const QRectF plot =
      QRectF(widget.rect()).adjusted(indent, key_lines * metrics.height() + 4, -2, -metrics.height() - 4);
  const QRectF beside(0, plot.top() - 6, indent - 6, plot.height() + 10);
  const QRectF below(plot.left(), plot.bottom() + 3, plot.width(), metrics.height());
  painter.drawText(beside, Qt::AlignRight | Qt::AlignTop, high);
  painter.drawText(beside, Qt::AlignRight | Qt::AlignBottom, low);
  painter.drawText(below, Qt::AlignLeft, start);
  painter.drawText(below, Qt::AlignRight, end);
  painter.fillRect(plot, widget.palette().base());
  const auto x_of = [&](std::size_t row) {
    return plot.left() + plot.width() * row / (table.rows.size() - 1);
  };
  if (marked_row)
    painter.fillRect(QRectF(x_of(*marked_row) - 1, plot.top(), 2, plot.height()), widget.palette().mid());

  painter.setRenderHint(QPainter::Antialiasing);
  QRectF key(plot.left(), 0, plot.width(), metrics.height());
  for (std::size_t column = 1; column < table.columns.size(); ++column) {
    const QColor colour = colours.value(column - 1);
    if (colour.alpha() == 0) continue;
    QPainterPath curve;
    bool joined = false;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      const double* value = value_in(table.rows[i][column]);
      if (value != nullptr) {
        const QPointF point(x_of(i),
                            plot.bottom() - plot.height() * (*value - range.low) / (range.high - range.low));
        (joined ? curve.lineTo(point) : curve.moveTo(point));
      }
      joined = value != nullptr;
    }
    painter.setPen(column + 1 < table.columns.size() ? QPen(quiet, 1) : QPen(widget.palette().accent(), 1.5));
    if (colour.isValid()) painter.setPen(QPen(colour, 1.5));
    painter.drawPath(curve);
    if (colour.isValid() && metrics.horizontalAdvance("— " + names.value(column - 1)) > key.width())
      key = QRectF(plot.left(), key.bottom(), plot.width(), key.height());
    if (key.bottom() > plot.top()) continue;
    const QString name = metrics.elidedText("— " + names.value(column - 1), Qt::ElideRight, key.width());
    painter.drawText(key, Qt::TextSingleLine, name);
    key.setLeft(key.left() + metrics.horizontalAdvance(name) + 14);
  }
  return plot;
}

}  // namespace voxscope
