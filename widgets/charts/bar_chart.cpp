#include "widgets/charts/bar_chart.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

namespace voxscope {

QColor alarm_colour(const QPalette& palette) {
  return palette.base().color().lightness() < 128 ? QColor(0xe69f00) : QColor(0xc85500);
}

BarChart::BarChart(const QString& name, std::function<void(std::size_t)> on_pick)
    : on_pick_(std::move(on_pick)) {
  setAccessibleName(name);
  setMouseTracking(true);
  setMinimumSize(120, 70);
  if (!on_pick_) return;
  setFocusPolicy(Qt::StrongFocus);
  setCursor(Qt::PointingHandCursor);
}

void BarChart::show_content(Content content) {
  content_ = std::move(content);
  if (hovered_ >= content_.bars.size()) hovered_.reset();
  setAccessibleDescription(content_.current ? content_.describe(*content_.current) : content_.note);
  update();
}

QRectF BarChart::plot() const {
  return QRectF(rect()).adjusted(0, 0, 0, -fontMetrics().height() - 3);
}

QRectF BarChart::area_of(std::size_t bar) const {
  const double pitch = plot().width() / static_cast<double>(content_.bars.size());
  return {pitch * static_cast<double>(bar), plot().top(), pitch, plot().height()};
}

std::optional<std::size_t> BarChart::bar_at(double x) const {
  const std::vector<Bar>& bars = content_.bars;
  if (bars.empty()) return std::nullopt;
  const auto under = [&](double at) {
    return bars.begin() +
           static_cast<std::ptrdiff_t>(std::clamp(at / plot().width() * bars.size(), 0.0, bars.size() - 1.0));
  };
  // A thin spike is picked from a little way off.
  const double reach = area_of(0).width() < 3 ? 2 : 0;
  const auto urgency = [](const Bar& bar) { return std::pair(bar.alarming, bar.height); };
  const auto tallest = std::ranges::max_element(under(x - reach), under(x + reach) + 1, {}, urgency);
  return (tallest->height > 2 * under(x)->height || tallest->alarming != under(x)->alarming ? tallest
                                                                                            : under(x)) -
         bars.begin();
}

void BarChart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QColor quiet = palette().placeholderText().color();
  const QColor alarm = alarm_colour(palette());
  painter.fillRect(plot(), palette().base());
  painter.setPen(quiet);
  if (content_.bars.empty())
    return painter.drawText(plot(), Qt::AlignCenter | Qt::TextWordWrap, content_.note);

  const std::optional<std::size_t> marked = hovered_ ? hovered_ : content_.current;
  const auto widened = [&](std::size_t bar) {
    const QRectF area = area_of(bar);
    return QRectF(area.topLeft(),
                  QSizeF(std::max(1.0, area.width() - (area.width() > 5 ? 1 : 0)), area.height()));
  };
  if (marked) painter.fillRect(widened(*marked).adjusted(-1, 0, 1, 0), palette().mid());
  const double room = plot().height() - fontMetrics().height() - 2;
  for (const bool alarming : {false, true}) {
    for (std::size_t i = 0; i < content_.bars.size(); ++i) {
      const Bar& bar = content_.bars[i];
      if (bar.alarming != alarming || (bar.height <= 0 && !alarming)) continue;
      QRectF area = widened(i);
      area.setTop(area.bottom() - std::max(alarming ? 3.0 : 1.0, room * bar.height));
      painter.fillRect(area, alarming ? alarm : palette().accent().color());
      area.setTop(area.bottom() - room * bar.base);
      painter.fillRect(area, palette().color(QPalette::Disabled, QPalette::Text));
    }
  }
  painter.drawText(plot().adjusted(4, 1, 0, 0), Qt::AlignLeft | Qt::AlignTop, content_.top);
  const QRectF below(plot().bottomLeft(), QRectF(rect()).bottomRight());
  const QString words = marked ? content_.describe(*marked) : QString();
  if (fontMetrics().horizontalAdvance(words + (content_.first + content_.last).repeated(2)) < width()) {
    painter.drawText(below, Qt::AlignLeft | Qt::AlignBottom, content_.first);
    painter.drawText(below, Qt::AlignRight | Qt::AlignBottom, content_.last);
  }
  painter.setPen(palette().text().color());
  painter.drawText(below, Qt::AlignHCenter | Qt::AlignBottom,
                   fontMetrics().elidedText(words, Qt::ElideRight, width()));
}

void BarChart::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void BarChart::mouseMoveEvent(QMouseEvent* event) {
  hovered_ = bar_at(event->position().x());
  update();
  if (hovered_ && on_pick_ && event->buttons().testFlag(Qt::LeftButton)) on_pick_(*hovered_);
}

void BarChart::leaveEvent(QEvent* /*event*/) {
  hovered_.reset();
  update();
}

void BarChart::keyPressEvent(QKeyEvent* event) {
  const int step = event->key() == Qt::Key_Right ? 1 : (event->key() == Qt::Key_Left ? -1 : 0);
  if (step == 0 || !on_pick_ || !content_.current) return QWidget::keyPressEvent(event);
  if (*content_.current + step < content_.bars.size()) on_pick_(*content_.current + step);
}

}  // namespace voxscope
