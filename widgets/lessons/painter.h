#pragma once

#include <QPainter>

#include "app/library/lessons.h"

// Paints a figure's marks with Qt: in the window, in a picture, or on a slide.
namespace voxscope {

/// The application's. Hinted letters would be spaced for one size only.
QFont scalable_font();
/// Qt's measure of that font, and OpenCV's Fourier transform.
ink::Toolkit window_toolkit();

void paint(QPainter& painter, const QRectF& area, const ink::Drawing& drawing);

inline QPointF qt(ink::Point point) {
  return {point.x, point.y};
}
inline QRectF qt(const ink::Rect& area) {
  return {area.left, area.top, area.width, area.height};
}
inline QColor qt(const ink::Colour& colour) {
  return QColor::fromRgba(colour.rgb | static_cast<QRgb>(qRound(255 * colour.opacity)) << 24);
}
inline ink::Rect in_ink(const QRectF& area) {
  return {area.left(), area.top(), area.width(), area.height()};
}

}  // namespace voxscope
