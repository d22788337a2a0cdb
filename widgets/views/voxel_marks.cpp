#include "widgets/views/voxel_marks.h"

#include <algorithm>

#include "widgets/views/annotations.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

const QColor tap_colour(86, 180, 233);
const QColor voxel_colour(255, 170, 30);

constexpr double edges_from_pixels = 14;
constexpr double values_from_pixels = 36;

// One line for each channel, with as many digits as the cell has room for.
QString fitted_text(const Tensor& cell, const QFontMetrics& metrics, double size) {
  QStringList lines;
  for (const double value : cell.values()) {
    QString words;
    for (int digits = size < 70 ? 4 : 6; digits > 0; --digits) {
      words = value_text({value}, cell.dtype(), digits);
      // 0.0001234 takes more room than 1.2e-4.
      if (value != 0 && std::abs(value) < 0.01) words = QString::number(value, 'e', digits - 1);
      words.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e");
      if (metrics.horizontalAdvance(words) <= size - 4) break;
    }
    lines << words;
  }
  return lines.join('\n');
}

void draw_values(QPainter& painter, const Picture& picture, const QRect& cells, const QTransform& to_widget,
                 double size, const QRectF& pane) {
  const Slice& slice = picture.slice;
  painter.save();
  QFont small = painter.font();
  small.setPixelSize(static_cast<int>(std::min(13.0, size / (slice.values.extent(0) > 3 ? 4.8 : 3.7))));
  painter.setFont(small);
  // The edges of a pane belong to its titles and bars.
  const QRectF free =
      size < pane.height() / 3 ? pane.adjusted(34, 36, -34, -28) : pane.adjusted(30, 30, -30, -10);
  for (int y = cells.top(); y <= cells.bottom(); ++y) {
    for (int x = cells.left(); x <= cells.right(); ++x) {
      const QPointF centre = to_widget.map(QPointF(x, y));
      if (!free.contains(centre)) continue;
      const QString words =
          fitted_text(slice.values.slice(1, {y, y + 1}).slice(2, {x, x + 1}), painter.fontMetrics(), size);
      const auto [red, green, blue, alpha] = picture.pixels[y * slice.columns() + x];
      draw_caption(painter, QRectF(centre - QPointF(size, size), QSizeF(2 * size, 2 * size)), Qt::AlignCenter,
                   words, qGray(red, green, blue) > 150 && alpha == 255 ? Qt::black : Qt::white);
    }
  }
  painter.restore();
}

void light_taps(QPainter& painter, const ExplainedVoxel& explained, const ViewPlane& plane,
                const Vec3& cursor, const Pane& pane) {
  const Explanation& explanation = *explained.explanation;
  const Geometry& grid = explained.other().geometry;
  const int across = axis_across(grid, plane.normal);
  const Index slice = explained.other().size[across] > 1 ? nearest_voxel(grid, cursor)[across] : 0;
  double heaviest = 1e-30;
  for (const Tap& tap : explanation.taps) heaviest = std::max(heaviest, std::abs(tap.weight));
  QFont small = painter.font();
  small.setPixelSize(11);
  painter.setFont(small);
  for (const Tap& tap : explanation.taps) {
    if (tap.index[across] != slice) continue;
    const QPolygonF outline = voxel_outline(grid, tap.index, plane, pane);
    const QRectF box = outline.boundingRect();
    QColor glow = tap_colour;
    glow.setAlphaF(0.08 + 0.4 * std::abs(tap.weight) / heaviest);
    painter.setBrush(glow);
    painter.setPen(QPen(tap_colour, box.width() > 12 ? 1.5 : 0));
    painter.drawPolygon(outline);
    if (box.width() < 40 || box.height() < 40 || explanation.combination == Combination::largest) continue;
    const QString weight = "×" + QString::number(tap.weight, 'g', box.width() < 60 ? 2 : 3);
    const double width = painter.fontMetrics().horizontalAdvance(weight) + 6;
    const QRectF tag(box.center().x() - width / 2, box.bottom() - 15, width, 14);
    painter.fillRect(tag, QColor(10, 30, 48, 215));
    painter.setPen(tap_colour.lighter(135));
    painter.drawText(tag, Qt::AlignCenter, weight);
  }
}

}  // namespace

bool draw_voxels(QPainter& painter, const Session& session, ViewIndex view, const Pane& pane) {
  const ViewPlane& plane = session.scene().planes[view];
  const ShownLayer* shown = session.shown_selection();
  const PicturePtr picture =
      shown != nullptr && session.is_drawn(*shown, pane.side) ? shown->on(pane.side).pictures[view] : nullptr;
  if (!picture || !picture->slice.of_voxels) return false;
  const Slice& slice = picture->slice;
  const QPointF across = plane.project(slice.geometry.axes[0]);
  const QPointF down = plane.project(slice.geometry.axes[1]);
  const QPointF corner = plane.project(slice.geometry.origin);
  const QTransform to_widget =
      QTransform(across.x(), across.y(), down.x(), down.y(), corner.x(), corner.y()) * pane.to_widget;
  const double size =
      pane.pixels_per_mm() * std::min(length(slice.geometry.axes[0]), length(slice.geometry.axes[1]));
  if (size < edges_from_pixels) return false;

  const QRect cells = to_widget.inverted().mapRect(pane.area).adjusted(0, 0, 1, 1).toAlignedRect() &
                      QRect(0, 0, slice.columns(), slice.rows());
  if (cells.isEmpty()) return false;
  const QRectF edges = QRectF(cells).translated(-0.5, -0.5);
  painter.setPen(QColor(128, 128, 128, 110));
  for (int x = 0; x <= cells.width(); ++x)
    painter.drawLine(to_widget.map(QLineF(edges.topLeft(), edges.bottomLeft()).translated(x, 0)));
  for (int y = 0; y <= cells.height(); ++y)
    painter.drawLine(to_widget.map(QLineF(edges.topLeft(), edges.topRight()).translated(0, y)));
  if (size >= values_from_pixels) draw_values(painter, *picture, cells, to_widget, size, pane.area);
  return size >= values_from_pixels;
}

QPolygonF voxel_outline(const Geometry& grid, const Index3& voxel, const ViewPlane& plane, const Pane& pane) {
  const int across = axis_across(grid, plane.normal);
  QPolygonF corners;
  for (const auto& [u, v] : {std::pair{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}}) {
    corners << plane.project(grid.to_world(to_vec3(voxel)) + u * grid.axes[(across + 1) % 3] +
                             v * grid.axes[(across + 2) % 3]);
  }
  return pane.to_widget.map(corners);
}

QRectF taps_area(const Scene& scene, ViewIndex view) {
  QRectF area;
  if (!scene.explained || !scene.explained->explanation) return area;
  const std::vector<Tap>& taps = scene.explained->explanation->taps;
  double heaviest = 0;
  for (const Tap& tap : taps) heaviest = std::max(heaviest, std::abs(tap.weight));
  for (const Tap& tap : taps) {
    if (std::abs(tap.weight) >= heaviest / 200)
      area |=
          voxel_outline(scene.explained->other().geometry, tap.index, scene.planes[view], {}).boundingRect();
  }
  return area;
}

void draw_taps(QPainter& painter, const Scene& scene, ViewIndex view, const Pane& pane) {
  if (!scene.explained || !scene.explained->explanation) return;
  const ExplainedVoxel& explained = *scene.explained;
  const Index3& voxel = explained.explanation->voxel;
  const ViewPlane& plane = scene.planes[view];
  const bool own_pane = (pane.side == before_side) == explained.explanation->backward;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  if (!own_pane) light_taps(painter, explained, plane, scene.cursor, pane);
  const QPolygonF outline = voxel_outline(explained.own().geometry, voxel, plane, pane);
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(voxel_colour, own_pane ? 3 : 2));
  (own_pane ? painter.drawPolygon(outline) : painter.drawEllipse(outline.boundingRect().center(), 4, 4));
  painter.restore();
}

}  // namespace voxscope
