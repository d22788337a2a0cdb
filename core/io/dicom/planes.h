#pragma once

#include <span>

#include "core/io/dicom/contours.h"

// Gives flat contours a thickness.
namespace voxscope::dicom {

/// A structure's contours at one height along the normal, and how far they reach below and above it.
struct Plane {
  double height = 0;
  /// Both 0 if nothing says, and it is then one slice of any grid.
  double below = 0;
  double above = 0;
  std::vector<Contour> contours;
};

struct Solids {
  Vec3 normal{};
  /// The usual step between planes, or 0.
  double pitch = 0;
  /// For each structure, from the lowest up.
  std::vector<std::vector<Plane>> planes;
};

/// The unit normal of the largest contour and those parallel to it. Zero if none has an area.
Vec3 normal_of(std::span<const Structure> structures);

/// Whether each contour lies in a plane with that normal.
bool lies_across(const Structure& structure, const Vec3& normal);

/// `slice_mm` is the step of the scan that they were drawn on, or 0 if that is unknown.
Solids solids_of(std::vector<Structure> structures, const Vec3& normal, double slice_mm);

}  // namespace voxscope::dicom
