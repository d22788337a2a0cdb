#pragma once

#include "ops/analysis/report.h"
#include "ops/analysis/summary.h"

namespace voxscope {

/// Whether a step puts a label map on a grid, or in a type, that may have no room for some labels.
bool may_lose_labels(const Step& step, const Outcome& outcome);

/// Makes the report of a step from the slabs of its result, as they are computed for some other purpose.
class ResampleMeter {
 public:
  /// Reads the input.
  ResampleMeter(const Step& step, const Source& input, const Outcome& outcome, const Context& context);

  /// Takes every voxel of the result once, in contiguous slabs.
  void add(const Region& slab, const Tensor& voxels, const Context& context);
  ResampleReport report(Index clipped) const;

 private:
  bool counts_labels() const { return report_.after.kind == Kind::labels; }

  ResampleReport report_;
  LabelCensus labels_before_;
  LabelCensus labels_after_;
  CentreOfMass mass_before_;
  CentreOfMass mass_after_;
};

}  // namespace voxscope
