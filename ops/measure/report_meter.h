#pragma once

#include <span>

#include "core/pipeline/pipeline.h"
#include "ops/measure/content_meter.h"
#include "ops/measure/report.h"

namespace voxscope {

/// Makes the report of a pipeline. Values before and after a step that changes the quantity, such as a
/// z-score, cannot be compared, so each run of steps that keep it is measured by itself.
class ReportMeter {
 public:
  /// With `labels_only`, it leaves out all that cannot lose a label. The input is null if a step generates
  /// one.
  ReportMeter(const SourcePtr& input, bool labels_only);

  /// Takes each step in turn. It reads the input and the result of a run that the step ends, and lets go of
  /// them.
  void follow(const Step& step, const Outcome& outcome, const Context& context);
  /// After the last step. It reads the input of the last run.
  void finish(const Context& context);

  /// Whether `add` must be given the pipeline's result.
  bool awaits_result() const { return awaits_result_; }
  /// Takes every voxel of the result once, in slabs.
  void add(const Region& slab, const Tensor& voxels, const Context& context);
  Report report() const;

 private:
  struct Run {
    ImageInfo input;
    ImageInfo output;
    ContentMeter before;
    ContentMeter after;
    std::optional<Motion> motion;
    bool overshoots = false;
  };

  void end_run(bool is_last, const Context& context);

  bool labels_only_;
  Report report_;
  std::vector<Run> runs_;
  bool awaits_result_ = false;
  /// Whether a run went unmeasured, so that the centroid's whole shift is not known.
  bool has_gap_ = false;
  // The run so far. Beyond the bounds lies fill.
  SourcePtr start_;
  SourcePtr latest_;
  std::vector<Grid> bounds_;
  std::optional<Motion> motion_;
  bool overshoots_ = false;
};

/// The whole report, which reads the result once more.
Report measure_report(const Pipeline& steps, std::span<const Outcome> outcomes, const SourcePtr& input,
                      const Context& context = {});

}  // namespace voxscope
