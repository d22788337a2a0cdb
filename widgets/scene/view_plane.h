#pragma once

#include <QPointF>
#include <QRectF>
#include <array>
#include <string>

#include "core/data/field_of_view.h"

namespace voxscope {

enum ViewIndex : int { axial_view, coronal_view, sagittal_view, slice_view_count };

/// How a slice view looks at the world. Its own coordinates are millimetres to the right and upwards.
struct ViewPlane {
  Vec3 right{1, 0, 0};
  Vec3 up{0, -1, 0};
  /// Towards the higher end of the patient axis that the view looks along.
  Vec3 normal{0, 0, 1};
  std::string title;
  /// The patient's sides at the left, right, top and bottom edges. Empty if they are unknown.
  std::string letters;

  QPointF project(const Vec3& world) const { return {dot(world, right), dot(world, up)}; }
  /// The point at `position` in the plane through `through`.
  Vec3 unproject(QPointF position, const Vec3& through) const;
  QRectF bounds_of(const ImageInfo& info) const;

  bool operator==(const ViewPlane&) const = default;
};

/// The patient's left is on the right, unless the view is `neurological`. Unless `patient_planes` is set, the
/// plane is the image's own nearest one, so that it cuts no voxel, turned so that the patient is upright.
ViewPlane view_plane(ViewIndex view, const ImageInfo& image, bool patient_planes, bool neurological = false);

}  // namespace voxscope
