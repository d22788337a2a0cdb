#pragma once

#include <QPainter>

#include "widgets/session/edited_box.h"
#include "widgets/views/camera.h"

namespace voxscope {

/// A hold on a crop's box: on an edge, a corner, or the far corner of a new one.
class BoxGrip {
 public:
  /// Absent if nothing of the box is at that pixel, and no box is being drawn.
  static std::optional<BoxGrip> at(const Session& session, ViewIndex view, const Pane& pane, QPointF pixel);

  /// The box with what is held moved to a place.
  EditedBox moved_to(const Vec3& world) const;
  Qt::CursorShape cursor() const { return cursor_; }

 private:
  EditedBox box_;
  /// For each axis that is held, the edge that stays, counted in voxels from the image's own.
  std::array<std::optional<Index>, 3> fixed_;
  Qt::CursorShape cursor_ = Qt::CrossCursor;
};

/// The outline of the box with its handles, if one can be dragged.
void draw_box(QPainter& painter, const Session& session, ViewIndex view, const Pane& pane);

}  // namespace voxscope
