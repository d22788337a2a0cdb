#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/json.h"
#include "core/pipeline/pipeline.h"

namespace voxscope {

struct LabelChange {
  long double label = 0;
  double before_mm3 = 0;
  double after_mm3 = 0;

  bool lost() const { return after_mm3 == 0; }
  double change_percent() const { return 100 * (after_mm3 - before_mm3) / before_mm3; }
};

/// What a resample did to an image, measured on the voxels.
struct ResampleReport {
  ImageInfo before;
  ImageInfo after;
  std::string method;
  std::string reason;
  /// Field of view.
  double gained_mm3 = 0;
  double lost_mm3 = 0;
  /// Of the intensities above the input's minimum, or of all labels but 0. Absent for an empty image.
  std::optional<double> centroid_shift_mm;
  Index clipped = 0;
  /// Lost labels first, then by id.
  std::vector<LabelChange> labels;
};

/// Whether a step gets a report.
bool is_reported(const Step& step);

/// Reads the input and the result once more.
ResampleReport measure_resample(const Step& step, const Source& input, const Outcome& outcome,
                                const Context& context = {});

/// One line: "centroid moved 0.010 mm; same field of view".
std::string summary_of(const ResampleReport& report);

/// Names the labels that are gone, or is empty.
std::string lost_labels_warning(const ResampleReport& report);

/// With every digit. Beyond int64 it is text.
Cell label_cell(long double label);

Table label_table(const ResampleReport& report);
Json to_json(const ResampleReport& report);

/// The size, spacing, origin, direction and dtype, under the keys that `info` uses.
Json grid_json(const ImageInfo& info);

}  // namespace voxscope
