#pragma once

#include "core/base/table.h"
#include "ops/measure/scores.h"

// A predicted label map beside the true one.
namespace voxscope {

struct ScoreOptions {
  double tolerance_mm = 1;
  /// Unions of labels that are scored too, by name.
  std::vector<std::pair<std::string, std::vector<double>>> groups;
};

struct LabelScore {
  /// Empty for a group.
  Cell label;
  std::string name;
  Score score;
  /// Of `score.farthest`, in LPS millimetres.
  Vec3 farthest{};
};

/// Each label that either has, and then each group. They are matched by position, on the truth's grid.
/// Refuses intensities, and grids that do not overlap.
std::vector<LabelScore> score_labels(const SourcePtr& prediction, const SourcePtr& truth,
                                     const ScoreOptions& options, const Context& context);

Table to_table(const std::vector<LabelScore>& scores);

/// For each label over all cases, and then for all labels. A structure that one side lacks counts with a Dice
/// of 0, and is counted as missed or spurious, since it has no distances.
Table means_of(const std::vector<LabelScore>& scores);

}  // namespace voxscope
