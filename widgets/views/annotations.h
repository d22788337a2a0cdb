#pragma once

#include <QPainter>

#include "widgets/views/camera.h"

namespace voxscope {

/// Draws what lies over the layers of a view: letters, crosshair, scale bar, a crop's box, and the edges and
/// values of voxels that are large enough.
void annotate(QPainter& painter, const Session& session, ViewIndex view, const std::vector<Pane>& panes);

/// Where a method's title is, which picks it when it is clicked.
QRectF header_of(const Pane& pane);

/// Text with an edge, legible over any picture.
void draw_caption(QPainter& painter, const QRectF& area, int alignment, const QString& words,
                  const QColor& colour = {224, 228, 234});

}  // namespace voxscope
