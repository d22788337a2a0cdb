#include "widgets/charts/histogram.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "widgets/session/edits.h"
#include "widgets/views/legend.h"

namespace voxscope {
namespace {

constexpr double margin = 6;

}  // namespace

Histogram::Histogram(Session& session) : session_(session) {
  setAccessibleName("Histogram");
  setToolTip("Drag a limit, or between them to move both. Counts are on a logarithmic scale.");
  setFixedHeight(64);
  setMouseTracking(true);
  connect(&session, &Session::scene_changed, this, qOverload<>(&QWidget::update));
  connect(&session, &Session::layers_changed, this, qOverload<>(&QWidget::update));
}

const ShownImage* Histogram::image() const {
  const ShownLayer* target = contrast_target(session_);
  return target != nullptr ? &target->sides[after_side] : nullptr;
}

ValueRange Histogram::axis() const {
  if (grip_) return pressed_axis_;
  const ValueRange& values = image()->contrast->histogram_range;
  const ValueRange& window = image()->paint.window;
  return {std::min(values.low, window.low), std::max(values.high, window.high)};
}

double Histogram::x_of(double value) const {
  return margin + (value - axis().low) / (axis().high - axis().low) * (width() - 2 * margin);
}

Histogram::Grip Histogram::grip_at(double x) const {
  const double low = x_of(image()->paint.window.low);
  const double high = x_of(image()->paint.window.high);
  if (x > low + margin && x < high - margin) return Grip::both;
  return x < (low + high) / 2 ? Grip::low : Grip::high;
}

void Histogram::paintEvent(QPaintEvent* /*event*/) {
  if (image() == nullptr) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(palette().mid().color());
  painter.setBrush(palette().base());
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);

  const Contrast& contrast = *image()->contrast;
  const double floor = height() - 10;
  const double tallest = std::log1p(std::max<Index>(1, std::ranges::max(contrast.histogram)));
  const double left = x_of(contrast.histogram_range.low);
  const double bin_width = (x_of(contrast.histogram_range.high) - left) / contrast.histogram.size();
  QPolygonF outline{{left, floor}};
  for (int bin = 0; const Index count : contrast.histogram) {
    const double top = floor - std::log1p(count) / tallest * (floor - 5);
    outline << QPointF(left + bin * bin_width, top) << QPointF(left + (bin + 1) * bin_width, top);
    ++bin;
  }
  outline << QPointF(outline.back().x(), floor);
  QColor ink = palette().placeholderText().color();
  ink.setAlpha(130);
  painter.setPen(Qt::NoPen);
  painter.setBrush(ink);
  painter.drawPolygon(outline);

  const Paint& paint = image()->paint;
  const double low = x_of(paint.window.low);
  const double high = x_of(paint.window.high);
  painter.drawImage(QRectF(low, floor + 1, high - low, 6), colour_ramp(paint, 256));
  for (const double x : {low, high}) {
    painter.fillRect(QRectF(x - 0.75, 3, 1.5, floor + 4), palette().accent());
    painter.setBrush(palette().accent());
    painter.drawRoundedRect(QRectF(x - 3, floor / 2 - 7, 6, 14), 2, 2);
  }
}

void Histogram::mousePressEvent(QMouseEvent* event) {
  if (image() == nullptr) return;
  pressed_x_ = event->position().x();
  pressed_window_ = image()->paint.window;
  pressed_axis_ = axis();
  grip_ = grip_at(pressed_x_);
}

void Histogram::mouseMoveEvent(QMouseEvent* event) {
  if (image() == nullptr) return;
  const double x = event->position().x();
  if (!grip_) return setCursor(grip_at(x) == Grip::both ? Qt::OpenHandCursor : Qt::SizeHorCursor);
  const double shift = (x - pressed_x_) / (width() - 2 * margin) * (pressed_axis_.high - pressed_axis_.low);
  set_window(session_,
             ValueRange{pressed_window_.low + (grip_ == Grip::high ? 0 : shift),
                        pressed_window_.high + (grip_ == Grip::low ? 0 : shift)},
             Document::Edit::gesture);
}

void Histogram::mouseReleaseEvent(QMouseEvent* /*event*/) {
  grip_.reset();
  session_.end_gesture();
  update();
}

}  // namespace voxscope
