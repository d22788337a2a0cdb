#include "widgets/views/box_handles.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

// The voxel axes that run across a view and up it.
std::array<int, 2> axes_in(const Geometry& grid, const ViewPlane& plane) {
  const int across = axis_across(grid, plane.normal);
  std::array axes{(across + 1) % 3, (across + 2) % 3};
  if (axis_across(grid, plane.right) == axes[1]) std::swap(axes[0], axes[1]);
  return axes;
}

Index nearest_edge(const Grid& grid, const Vec3& world, int axis) {
  return std::llround(std::clamp(grid.geometry.to_index(world)[axis] + 0.5, 0.0, 1.0 * grid.size[axis]));
}

}  // namespace

std::optional<BoxGrip> BoxGrip::at(const Session& session, ViewIndex view, const Pane& pane, QPointF pixel) {
  constexpr double reach_pixels = 7;
  const std::optional<EditedBox> box = edited_box(session);
  if (!box) return std::nullopt;
  const Geometry& grid = box->grid.geometry;
  const ViewPlane& plane = session.scene().planes[view];
  const Vec3 world = plane.unproject(pane.to_plane(pixel), session.cursor());
  const std::array<int, 2> axes = axes_in(grid, plane);
  BoxGrip grip;
  grip.box_ = *box;
  if (session.view().drawing_box) {
    for (const int axis : axes) grip.fixed_[axis] = nearest_edge(box->grid, world, axis);
    return grip;
  }
  for (const int axis : axes) {
    const Span span = box->spans[axis];
    const double position = grid.to_index(world)[axis] + 0.5;
    const double reach = reach_pixels / (pane.pixels_per_mm() * length(grid.axes[axis]));
    if (position < span.begin - reach || position > span.end + reach) return std::nullopt;
    const bool low = position - span.begin < span.end - position;
    if (std::abs(position - (low ? span.begin : span.end)) <= reach)
      grip.fixed_[axis] = low ? span.end : span.begin;
  }
  if (!grip.fixed_[axes[0]] && !grip.fixed_[axes[1]]) return std::nullopt;
  grip.cursor_ = !grip.fixed_[axes[1]] ? Qt::SizeHorCursor
                                       : (grip.fixed_[axes[0]] ? Qt::SizeAllCursor : Qt::SizeVerCursor);
  return grip;
}

EditedBox BoxGrip::moved_to(const Vec3& world) const {
  EditedBox box = box_;
  for (int axis = 0; axis < 3; ++axis) {
    if (!fixed_[axis]) continue;
    const auto [low, high] = std::minmax({*fixed_[axis], nearest_edge(box.grid, world, axis)});
    const Index begin = std::min(low, box.grid.size[axis] - 1);
    box.spans[axis] = {begin, std::max(high, begin + 1)};
  }
  return box;
}

void draw_box(QPainter& painter, const Session& session, ViewIndex view, const Pane& pane) {
  const std::optional<EditedBox> box = edited_box(session);
  if (!box) return;
  const Geometry& grid = box->grid.geometry;
  const ViewPlane& plane = session.scene().planes[view];
  const std::array<int, 2> axes = axes_in(grid, plane);
  QPolygonF outline;
  for (const std::array<double, 2>& shares :
       {std::array{0.0, 0.0}, {0.5, 0}, {1, 0}, {1, 0.5}, {1, 1}, {0.5, 1}, {0, 1}, {0, 0.5}}) {
    Vec3 index = grid.to_index(session.scene().cursor);
    for (int i = 0; i < 2; ++i)
      index[axes[i]] = box->spans[axes[i]].begin + shares[i] * box->spans[axes[i]].size() - 0.5;
    outline << pane.to_widget.map(plane.project(grid.to_world(index)));
  }
  const QColor colour(126, 231, 135);
  painter.setPen(colour);
  painter.drawPolygon(outline);
  for (const QPointF& handle : outline)
    painter.fillRect(QRectF(handle - QPointF(3, 3), QSizeF(7, 7)), colour);
}

}  // namespace voxscope
