#pragma once

#include "core/data/geometry.h"

// Rigid motions, as maps from a point to where it goes, in LPS millimetres.
namespace voxscope {

/// Right-handed, about an axis through a point.
Geometry turn_about(const Vec3& axis, double degrees, const Vec3& centre = {});

/// About the fixed x, then y, then z.
Geometry turn_by(const Vec3& degrees, const Vec3& centre = {});

/// The angles for `turn_by` that give a rigid motion's turn.
Vec3 angles_of(const Geometry& motion);

/// `ac` goes to the origin, `pc` onto +y, and `midline` into the plane x = 0, above them. Refuses points in a
/// line.
Geometry onto_midline(const Vec3& ac, const Vec3& pc, const Vec3& midline);

}  // namespace voxscope
