#pragma once

#include <QPainter>

#include "widgets/views/camera.h"

namespace voxscope {

/// Draws the edges of the selected layer's voxels if they are large enough, and their values if they are
/// larger still. Returns whether it wrote values.
bool draw_voxels(QPainter& painter, const Session& session, ViewIndex view, const Pane& pane);

/// In the pane's pixels.
QPolygonF voxel_outline(const Geometry& grid, const Index3& voxel, const ViewPlane& plane, const Pane& pane);

/// What the taps with a weight worth seeing cover, in the plane's millimetres. Empty if no voxel is
/// explained.
QRectF taps_area(const Scene& scene, ViewIndex view);

/// Outlines the explained voxel in its own pane. In the other, it lights the taps that lie in the slice, and
/// marks where the voxel falls among them.
void draw_taps(QPainter& painter, const Scene& scene, ViewIndex view, const Pane& pane);

}  // namespace voxscope
