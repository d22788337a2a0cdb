#include "widgets/views/turn_handles.h"

#include <cmath>
#include <numbers>

#include "widgets/units.h"
#include "widgets/views/annotations.h"

namespace voxscope {
namespace {

const QColor handle_colour(255, 200, 87);

double ring_radius(const Pane& pane) {
  return 0.27 * std::min(pane.area.width(), pane.area.height());
}

void draw_ring(QPainter& painter, const Pane& pane, QPointF centre) {
  const double radius = ring_radius(pane);
  painter.setPen(QColor(255, 255, 255, 38));
  for (int step = -40; step <= 40; ++step) {
    const QPointF at = centre + step * radius / 2 * QPointF(1, 1);
    painter.drawLine(QPointF(at.x(), pane.area.top()), QPointF(at.x(), pane.area.bottom()));
    painter.drawLine(QPointF(pane.area.left(), at.y()), QPointF(pane.area.right(), at.y()));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(QColor(255, 200, 87, 170), 1.2));
  painter.drawEllipse(centre, radius, radius);
  painter.setBrush(handle_colour);
  for (const double degrees : {45, 135, 225, 315})
    painter.drawEllipse(QLineF::fromPolar(radius, degrees).translated(centre).p2(), 3, 3);
}

void draw_points(QPainter& painter, const ViewSettings& settings, const ViewPlane& plane, const Pane& pane) {
  painter.setRenderHint(QPainter::Antialiasing);
  QPolygonF pixels;
  for (const Vec3& point : settings.picked) pixels << pane.to_widget.map(plane.project(point));
  painter.setPen(QPen(handle_colour, 1.5));
  painter.drawPolyline(pixels);
  for (const QPointF& pixel : pixels) painter.drawEllipse(pixel, 3.5, 3.5);
  if (settings.picking != Picking::nothing || pixels.size() < 3) return;
  const Vec3 a = settings.picked[0] - settings.picked[1];
  const Vec3 b = settings.picked[2] - settings.picked[1];
  draw_caption(
      painter, QRectF(pixels[1] + QPointF(8, -22), QSizeF(80, 18)), Qt::AlignLeft,
      QString("%1°").arg(std::atan2(length(cross(a, b)), dot(a, b)) * 180 / std::numbers::pi, 0, 'f', 1),
      handle_colour);
}

}  // namespace

std::optional<TurnGrip> TurnGrip::at(const Session& session, ViewIndex view, const Pane& pane,
                                     QPointF pixel) {
  const std::optional<EditedTurn> turn = edited_turn(session);
  if (!turn || pane.side != after_side) return std::nullopt;
  TurnGrip grip;
  grip.turn_ = *turn;
  grip.plane_ = session.scene().planes[view];
  grip.pivot_ = session.cursor();
  grip.centre_ = pane.to_widget.map(grip.plane_.project(grip.pivot_));
  grip.pixels_per_mm_ = pane.pixels_per_mm();
  grip.shifts_ = QLineF(grip.centre_, pixel).length() < ring_radius(pane) - 8;
  return grip;
}

void TurnGrip::drag_by(Session& session, QPointF from, QPointF to, bool is_fine) {
  const double share = is_fine ? 0.2 : 1;
  if (shifts_) {
    shift_ += share * (to - from) / pixels_per_mm_;
  } else {
    degrees_ += share * std::remainder(QLineF(centre_, from).angleTo(QLineF(centre_, to)), 360);
  }
  Geometry further = turn_about(cross(plane_.right, plane_.up), degrees_, pivot_);
  further.origin = further.origin + shift_.x() * plane_.right - shift_.y() * plane_.up;
  add_to_turn(session, turn_, further, pivot_, Document::Edit::gesture);
}

void TurnGrip::draw(QPainter& painter, QPointF pointer) const {
  if (!shifts_) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(handle_colour, 1.2));
    painter.drawLine(centre_, pointer);
  }
  const QString words = shifts_ ? length_unit(turn_.input).length(QLineF({}, shift_).length())
                                : QString("%1°").arg(std::abs(degrees_), 0, 'f', 1);
  draw_caption(painter, QRectF(pointer + QPointF(14, -22), QSizeF(120, 18)), Qt::AlignLeft, words,
               handle_colour);
}

void draw_turn(QPainter& painter, const Session& session, ViewIndex view, const Pane& pane) {
  const ViewPlane& plane = session.scene().planes[view];
  const QString prompt = picking_prompt(session.view());
  painter.save();
  painter.setClipRect(pane.area.adjusted(0, 0, 0, -footer_height));
  draw_points(painter, session.view(), plane, pane);
  draw_caption(painter, pane.area.adjusted(0, 0, 0, -footer_height - 4), Qt::AlignHCenter | Qt::AlignBottom,
               prompt, handle_colour);
  if (prompt.isEmpty() && pane.side == after_side && edited_turn(session))
    draw_ring(painter, pane, pane.to_widget.map(plane.project(session.scene().cursor)));
  painter.restore();
}

}  // namespace voxscope
