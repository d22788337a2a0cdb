#pragma once

#include <filesystem>

#include "core/data/image.h"

// What an RT Structure Set holds (PS3.3 C.8.8.5 and C.8.8.6), as it is stored.
namespace voxscope::dicom {

constexpr Index max_structures = 1024;
constexpr Index max_points = 10'000'000;

/// A closed polygon, in LPS millimetres.
using Contour = std::vector<Vec3>;

struct Structure {
  /// Its label is the ROI number.
  Segment segment;
  /// Without points, open contours and exact duplicates, so there may be none.
  std::vector<Contour> contours;
  /// Of each contour's slab, or 0 if the file does not say.
  double thickness = 0;
  std::string frame_of_reference;
};

struct StructureSet {
  std::vector<Structure> structures;
  /// The UID of the series that they were drawn on. May be empty.
  std::string series;
};

StructureSet read_structure_set(const std::filesystem::path& path);

}  // namespace voxscope::dicom
