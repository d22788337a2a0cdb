#include "ops/filters/following.h"

#include <utility>

#include "core/data/axis_order.h"
#include "core/data/field_of_view.h"
#include "ops/filters/filters.h"

namespace voxscope {

Step step_onto(const SourcePtr& grid) {
  return {&filter_named("resample"), {{{"like", ImageArgument{"the scan's result", grid}}}}};
}

SourcePtr landed_on(const ImageInfo& grid, const SourcePtr& image, const Context& context) {
  if (const std::optional<AxisOrder> order = order_onto(image->info(), grid)) return reordered(image, *order);
  const Step step = step_onto(grid_source(grid));
  return step.filter->apply(image, complete(*step.filter, step.settings), context).image;
}

Pipeline following_steps(const SourcePtr& scan, const Pipeline& scan_steps, std::span<const StepGrid> made,
                         Kind kind, const std::optional<Pipeline>& own) {
  Pipeline steps = own.value_or(Pipeline{});
  Pipeline of_values;
  SourcePtr input = scan;
  bool cropped = false;
  for (std::size_t i = 0; i < made.size(); input = made[i++].output) {
    const Step& step = scan_steps[i];
    // What was cut from the scan must not come back where the scan has only fill.
    if (made[i].has_fill && std::exchange(cropped, false)) steps.push_back(step_onto(input));
    if (!on_one_grid(input->info(), made[i].output->info())) {
      cropped |= !step.filter->resamples &&
                 shared_volume(input->info(), made[i].output->info()) < 0.9999 * volume_of(input->info());
    } else if (step.enabled && step.filter->changes_values) {
      of_values.push_back(step);
    }
  }
  steps.push_back(step_onto(input));
  if (kind == Kind::image && !own) steps.append_range(of_values);
  return steps;
}

}  // namespace voxscope
