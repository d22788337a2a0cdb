#include "widgets/scene/view_plane.h"

#include <QPolygonF>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/text.h"

namespace voxscope {
namespace {

const std::array<ViewPlane, slice_view_count> patient_views{{
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, "Axial", "RLAP"},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}, "Coronal", "RLSI"},
    {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}, "Sagittal", "APSI"},
}};

}  // namespace

Vec3 ViewPlane::unproject(QPointF position, const Vec3& through) const {
  return position.x() * right + position.y() * up + dot(through, normal) * normal;
}

QRectF ViewPlane::bounds_of(const ImageInfo& info) const {
  QPolygonF corners;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 index{};
    for (int axis = 0; axis < 3; ++axis)
      index[axis] = (corner >> axis & 1) * static_cast<double>(info.size[axis]) - 0.5;
    corners << project(info.geometry.to_world(index));
  }
  return corners.boundingRect();
}

ViewPlane view_plane(ViewIndex view, const ImageInfo& image, bool patient_planes, bool neurological) {
  ViewPlane plane = patient_views.at(view);
  const std::array<int, 3> nearest = image.geometry.nearest_patient_axes();
  const int across = static_cast<int>(std::ranges::find(nearest, 2 - view) - nearest.begin());
  if (!image.oriented) {
    plane.title = std::array{"Y–Z", "X–Z", "X–Y"}.at(across);
    plane.letters.clear();
  }
  if (neurological && image.oriented && view != sagittal_view) {
    plane.right = -1 * plane.right;
    std::swap(plane.letters[0], plane.letters[1]);
  }
  if (patient_planes) return plane;

  const Vec3 normal = towards(normal_of_slices(image.geometry, across), plane.normal);
  const double tilt = std::acos(std::min(1.0, dot(normal, plane.normal))) * 180 / std::numbers::pi;
  if (tilt >= 0.5 && image.oriented) plane.title += text("\ntilted {:.0f}°", std::max(1.0, tilt));
  plane.normal = normal;
  plane.up = normalized(plane.up - dot(plane.up, normal) * normal);
  plane.right = towards(cross(plane.up, normal), plane.right);
  return plane;
}

}  // namespace voxscope
