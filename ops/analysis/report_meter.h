#pragma once

#include <span>

#include "core/pipeline/pipeline.h"
#include "ops/analysis/census.h"
#include "ops/analysis/report.h"

namespace voxscope {

/// Whether any step resamples, so that the pipeline always has a report.
bool resamples(const Pipeline& steps);

/// Makes the report of a pipeline. Values before and after a step that changes the quantity, such as a
/// z-score, cannot be compared, so each run of steps that keep it is measured by itself.
class ReportMeter {
 public:
  /// Reads the input of each run, and the result of all but a last one. With `labels_only`, it leaves out all
  /// that cannot lose a label.
  ReportMeter(const Pipeline& steps, std::span<const Outcome> outcomes, SourcePtr input, bool labels_only,
              const Context& context);

  /// Whether `add` must be given the pipeline's result.
  bool awaits_result() const { return awaits_result_; }
  /// Takes every voxel of the result once, in contiguous slabs.
  void add(const Region& slab, const Tensor& voxels, const Context& context);
  Report report() const;

 private:
  struct Run {
    SourcePtr input;
    SourcePtr output;
    /// Beyond these lies fill.
    std::vector<Grid> bounds;
    std::optional<Census> before;
    std::optional<Census> after;
  };

  void follow(const Step& step, const Outcome& outcome, const SourcePtr& input);

  Report report_;
  std::vector<Run> runs_;
  bool awaits_result_ = false;
};

/// The whole report, which reads the result once more.
Report measure_report(const Pipeline& steps, std::span<const Outcome> outcomes, const SourcePtr& input,
                      const Context& context = {});

}  // namespace voxscope
