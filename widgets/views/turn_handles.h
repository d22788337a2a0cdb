#pragma once

#include <QPainter>

#include "widgets/session/edited_turn.h"
#include "widgets/views/camera.h"

namespace voxscope {

/// A hold on the layer that is being aligned. Inside a ring around the crosshair a drag shifts it, and
/// elsewhere it turns it about the crosshair.
class TurnGrip {
 public:
  /// Absent if no layer is being aligned.
  static std::optional<TurnGrip> at(const Session& session, ViewIndex view, const Pane& pane, QPointF pixel);

  /// With `is_fine`, the layer moves a fifth as far as the pointer.
  void drag_by(Session& session, QPointF from, QPointF to, bool is_fine);
  Qt::CursorShape cursor() const { return shifts_ ? Qt::SizeAllCursor : Qt::OpenHandCursor; }
  /// Says how far the drag has gone, beside the pointer.
  void draw(QPainter& painter, QPointF pointer) const;

 private:
  EditedTurn turn_;
  ViewPlane plane_;
  Vec3 pivot_{};
  QPointF centre_;
  double pixels_per_mm_ = 1;
  bool shifts_ = false;
  double degrees_ = 0;
  QPointF shift_;
};

/// The ring and the guides of a turn, and the points that are being picked.
void draw_turn(QPainter& painter, const Session& session, ViewIndex view, const Pane& pane);

}  // namespace voxscope
