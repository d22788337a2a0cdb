#include "widgets/views/camera.h"

#include <algorithm>
#include <cmath>

namespace voxscope {

std::vector<Pane> Camera::panes(QSizeF widget, const QRectF& image, const ViewSettings& settings) const {
  constexpr double margin = 18;  // For the orientation letters.
  const auto pane = [&](Side side, const QRectF& area, const QRectF& framed) {
    const double fit = std::min(std::max(1.0, framed.width() - 2 * margin) / image.width(),
                                std::max(1.0, framed.height() - 2 * margin) / image.height());
    const double scale = std::isfinite(fit) ? zoom * fit : 1;
    const QPointF centre = image.center() + pan;
    return Pane{side, area,
                QTransform::fromTranslate(framed.center().x(), framed.center().y())
                    .scale(scale, -scale)
                    .translate(-centre.x(), -centre.y())};
  };
  const QRectF all({}, widget);
  if (settings.comparison == Comparison::after || settings.comparison == Comparison::before)
    return {pane(settings.side(), all, all)};
  const bool wipe = settings.comparison == Comparison::wipe;
  const double split = std::round(widget.width() * (wipe ? settings.wipe : 0.5));
  const QRectF left(0, 0, split, widget.height());
  const QRectF right(split, 0, widget.width() - split, widget.height());
  return {pane(before_side, left, wipe ? all : left),
          pane(after_side, right, wipe ? all : left.translated(split, 0))};
}

}  // namespace voxscope
