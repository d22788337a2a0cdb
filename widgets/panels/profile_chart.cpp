#include "widgets/panels/profile_chart.h"

#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "widgets/words.h"

namespace voxscope {

ProfileChart::ProfileChart(Session& session) : session_(session) {
  setAccessibleName("Profile");
  for (const auto signal : {&Session::frame_changed, &Session::view_changed, &Session::layers_changed}) {
    connect(&session, signal, this, qOverload<>(&QWidget::update));
  }
}

Table ProfileChart::table() const {
  constexpr int intervals = 500;
  Table profile{.columns = {"distance_mm", "before", "after"}};
  const ViewSettings& view = session_.view();
  const ShownLayer* shown = session_.shown_selection();
  if (shown == nullptr || view.line.isNull()) return profile;
  for (int i = 0; i <= intervals; ++i) {
    const double share = static_cast<double>(i) / intervals;
    const Vec3 world =
        session_.frame().planes[view.line_view].unproject(view.line.pointAt(share), session_.frame().cursor);
    std::vector<Cell>& row = profile.rows.emplace_back(1, share * view.line.length());
    for (const ShownImage& image : std::span(shown->sides).first(error_side)) {
      const PicturePtr& picture = image.pictures[view.line_view];
      const std::vector<double> values = picture ? picture->slice.values_at(world) : std::vector<double>{};
      row.push_back(values.empty() || !std::isfinite(values[0]) ? Cell{} : values[0]);
    }
  }
  return profile;
}

void ProfileChart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QColor quiet = palette().placeholderText().color();
  painter.setPen(quiet);
  const Table profile = table();
  Window range{INFINITY, -INFINITY};
  for (const std::vector<Cell>& row : profile.rows) {
    for (const double* value : {std::get_if<double>(&row[1]), std::get_if<double>(&row[2])}) {
      if (value != nullptr) range = {std::min(range.low, *value), std::max(range.high, *value)};
    }
  }
  if (range.high < range.low)
    return painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                            "Press L, then drag a line across a slice.");
  if (range.high == range.low) range.high += std::max(1.0, std::abs(range.low));

  const QString low = short_number(range.low);
  const QString high = short_number(range.high);
  const int line_height = fontMetrics().height();
  const int indent =
      8 + std::max(fontMetrics().horizontalAdvance(low), fontMetrics().horizontalAdvance(high));
  const QRectF plot = QRectF(rect()).adjusted(indent, 8, -2, -line_height - 6);
  const QRectF beside(0, plot.top() - 6, indent - 6, plot.height() + 10);
  const QRectF below(plot.left(), plot.bottom() + 4, plot.width(), line_height);
  painter.drawText(beside, Qt::AlignRight | Qt::AlignTop, high);
  painter.drawText(beside, Qt::AlignRight | Qt::AlignBottom, low);
  painter.drawText(below, Qt::AlignLeft, "0");
  painter.drawText(below, Qt::AlignRight, QString::number(session_.view().line.length(), 'g', 4) + " mm");
  painter.fillRect(plot, palette().base());

  painter.setRenderHint(QPainter::Antialiasing);
  for (const Side side : {before_side, after_side}) {
    QPainterPath curve;
    bool joined = false;
    for (std::size_t i = 0; i < profile.rows.size(); ++i) {
      const auto* value = std::get_if<double>(&profile.rows[i][1 + side]);
      if (value != nullptr) {
        const QPointF point(plot.left() + plot.width() * i / (profile.rows.size() - 1),
                            plot.bottom() - plot.height() * (*value - range.low) / (range.high - range.low));
        (joined ? curve.lineTo(point) : curve.moveTo(point));
      }
      joined = value != nullptr;
    }
    painter.setPen(side == before_side ? QPen(quiet, 1) : QPen(palette().accent(), 1.5));
    painter.drawPath(curve);
    painter.drawText(below.translated(side == before_side ? -34 : 30, 0), Qt::AlignHCenter,
                     qt(session_.side_title(side)));
  }
}

}  // namespace voxscope
