#pragma once

#include <QString>

#include "core/data/image.h"

namespace voxscope {

/// What an image's distances are best read in: millimetres, micrometres, nanometres or pixels.
struct LengthUnit {
  QString name = "mm";
  double per_mm = 1;

  /// "0.325 µm".
  QString length(double millimetres) const;
  /// "1.5 mm", or "0.8 × 0.8 × 2.5 mm" if the axes differ.
  QString spacing(const ImageInfo& info) const;
};

LengthUnit length_unit(const ImageInfo& info);

/// "L 12 A 30 S 4", three numbers in LPS, or a voxel in brackets. A picture needs two. Absent for anything
/// else.
std::optional<Vec3> parse_position(const QString& typed, const ImageInfo& grid);

/// What some voxels take up: "12.5 ml", "40 µm²" or "310 px".
QString amount_text(const ImageInfo& info, Index voxels);

}  // namespace voxscope
