#pragma once

#include "app/library/run.h"
#include "ops/measure/report_meter.h"

namespace voxscope {

struct DeviceRecord;

/// Takes one image through steps and to its destination, so that each voxel of each step is computed once.
class Runner {
 public:
  Runner(const SourcePtr& input, Destination destination, const Context& context);

  /// Sets the next step up. `index` is for its StepResult.
  Outcome add(const Step& step, std::optional<std::size_t> index);
  JobResult finish() &&;

 private:
  /// Of a step that made an image.
  struct Count {
    std::size_t step = 0;
    DType dtype{};
    std::shared_ptr<Counters> counters = std::make_shared<Counters>();
    /// In their place, if it ran on a device.
    std::shared_ptr<const DeviceRecord> record;
  };

  void settle_latest(const Step* next);
  void confirm_input(const Context& context) const;
  SourcePtr confirmed(const SourcePtr& image) const;
  void keep(const SourcePtr& image);
  void write(SourcePtr image);
  void add_report();

  SourcePtr input_;
  Destination destination_;
  const Context& context_;
  ReportMeter meter_;
  JobResult result_;
  /// The last step that made an image, until the next says whether that must be kept.
  std::optional<std::pair<Step, Outcome>> latest_;
  std::map<std::string, SourcePtr> extras_;
  bool dtype_is_asked_ = false;
  std::vector<Count> counts_;
};

}  // namespace voxscope
