#pragma once

#include <QRectF>
#include <QTransform>
#include <vector>

#include "widgets/session/session.h"

namespace voxscope {

/// The bands of a pane that hold its scale bar and, for a method, its title. No image is drawn there.
constexpr double footer_height = 18;
constexpr double header_height = 26;

/// The input and five methods.
constexpr std::size_t most_panes = 6;

/// A part of a view that shows one side.
struct Pane {
  Side side;
  /// In the widget's pixels.
  QRectF area;
  /// From the plane's millimetres to the widget's pixels.
  QTransform to_widget;

  QPointF to_plane(QPointF pixel) const { return to_widget.inverted().map(pixel); }
  double pixels_per_mm() const { return to_widget.m11(); }
  QRectF visible_mm() const { return to_widget.inverted().mapRect(area); }
};

/// The panes of a view share one, which is what links them.
struct Camera {
  /// 1 fits the image.
  double zoom = 1;
  /// From the image's centre, in millimetres.
  QPointF pan;

  std::vector<Pane> panes(QSizeF widget, const QRectF& image, const ViewSettings& settings,
                          const Scene& scene) const;
};

}  // namespace voxscope
