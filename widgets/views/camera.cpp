#include "widgets/views/camera.h"

#include <algorithm>
#include <cmath>

namespace voxscope {

std::vector<Pane> Camera::panes(QSizeF widget, const QRectF& image, const ViewSettings& settings,
                                const Scene& scene) const {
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
  if (settings.arrangement == Arrangement::methods && !scene.methods.empty()) {
    const int count = 1 + std::ssize(scene.methods);
    const int columns = count == 4 || (count > 4 && widget.height() > 1.2 * widget.width()) ? 2 : 3;
    const int rows = divide_up(count, columns);
    const QSizeF cell(std::floor(widget.width() / columns), std::floor(widget.height() / rows));
    std::vector<Pane> grid;
    for (int i = 0; i < columns * rows && i < count; ++i) {
      const int row = i / columns;
      const QRectF framed(QPointF(i % columns * cell.width(), row * cell.height()), cell);
      // A pixel that no pane covered would keep what was drawn there before.
      QRectF area = framed;
      if (i % columns == columns - 1) area.setRight(all.right());
      if (row == rows - 1) area.setBottom(all.bottom());
      grid.push_back(pane(i == 0 ? before_side : method_side(i - 1), area,
                          framed.adjusted(0, header_height - margin / 2, 0, 0)));
    }
    return grid;
  }
  if (settings.arrangement == Arrangement::wipe) {
    const double split = std::round(widget.width() * settings.wipe);
    return {pane(before_side, {0, 0, split, widget.height()}, all),
            pane(after_side, {split, 0, widget.width() - split, widget.height()}, all)};
  }
  std::vector sides{settings.arrangement == Arrangement::error ? error_side : settings.side()};
  if (settings.arrangement == Arrangement::side_by_side)
    sides =
        scene.pair ? std::vector{after_side, before_side, error_side} : std::vector{before_side, after_side};
  const double width = std::round(widget.width() / static_cast<double>(sides.size()));
  std::vector<Pane> shown;
  for (QRectF framed(0, 0, width, widget.height()); const Side side : sides) {
    shown.push_back(pane(
        side, {framed.topLeft(), side == sides.back() ? all.bottomRight() : framed.bottomRight()}, framed));
    framed.translate(width, 0);
  }
  return shown;
}

}  // namespace voxscope
