#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/table.h"
#include "core/data/exact_number.h"
#include "core/data/registration.h"

namespace [[gnu::visibility("default")]] voxscope {

struct LabelChange {
  /// The id with every digit, or a colour such as "#804000".
  Cell label;
  /// Absent if the image has only one volume.
  std::optional<Index> layer;
  /// From the image's table of segments, or empty.
  std::string name;
  double before_mm3 = 0;
  double after_mm3 = 0;

  bool lost() const { return after_mm3 == 0; }
  double change_percent() const { return 100 * (after_mm3 - before_mm3) / before_mm3; }
};

/// How far a result's values go beyond the input's lowest and highest. Neither is negative.
struct Overshoot {
  double below = 0;
  double above = 0;

  double largest() const { return std::max(below, above); }
};

/// What a pipeline did to an image, measured on the voxels.
struct Report {
  ImageInfo before;
  ImageInfo after;
  std::string method;
  std::string reason;
  /// Field of view.
  double gained_mm3 = 0;
  double lost_mm3 = 0;
  /// From where the transforms, if any, put it. Absent for an empty image, and after a displacement field.
  std::optional<double> centroid_shift_mm;
  /// Of all steps together. Absent if the anatomy stays where it was.
  std::optional<Motion> motion;
  /// Absent unless a kernel has negative weights.
  std::optional<Overshoot> overshoot;
  Index clipped = 0;
  /// Voxels that are NaN or padding.
  Index no_data_before = 0;
  Index no_data_after = 0;
  /// Lost labels first, then by layer and id.
  std::vector<LabelChange> labels;
};

/// One line: "centroid moved 0.010 mm; same field of view".
std::string summary_of(const Report& report);
/// Its clauses.
std::vector<std::string> summary_parts(const Report& report);

/// Names the labels that are gone, if any are.
Notices lost_labels_notice(const Report& report);

/// With every digit. Beyond int64 it is text.
Cell label_cell(const ExactNumber& label);

/// It has the columns `name` and `layer` only if a label has them.
Table label_table(const Report& report);
Json to_json(const Report& report);

/// The keys `warnings`, with their texts, and `notices`, with a `code`, a `severity` and a `text` for each.
Json to_json(const Notices& notices);

/// The size, spacing, origin, direction and dtype, under the keys that `info` uses.
Json grid_json(const ImageInfo& info);

}  // namespace voxscope
