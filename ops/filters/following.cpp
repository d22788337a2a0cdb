#include "ops/filters/following.h"

#include <ranges>
#include <utility>

#include "core/data/axis_order.h"
#include "core/data/field_of_view.h"
#include "ops/filters/filters.h"
#include "ops/sources/motion.h"

namespace voxscope {

Step step_onto(const SourcePtr& grid) {
  return {&filter_named("resample"), {{{"like", ImageArgument{"the scan's result", grid}}}}};
}

SourcePtr landed_on(const ImageInfo& grid, const SourcePtr& image, const Context& context) {
  if (const std::optional<AxisOrder> order = order_onto(image->info(), grid)) return reordered(image, *order);
  const Step step = step_onto(grid_source(grid));
  return step.filter->apply(image, complete(*step.filter, step.settings), context).image;
}

std::optional<Step> step_moving_as(const Step& step, const ImageInfo& input, const SourcePtr& output) {
  if (!step.enabled || !step.settings.has("transform")) return std::nullopt;
  Transforms transforms = step.settings.transforms("transform");
  // FLIRT's matrices mean what they do between the scan and its reference, whatever the other image's grid.
  const ImageInfo* reference = step.settings.has("like") ? &step.settings.image("like")->info() : nullptr;
  const Registration whole{chain_of(transforms, input, reference)};
  if (transforms.front().registration->in_scaled_voxels) {
    for (TransformArgument& transform : transforms) transform.registration = std::make_shared<Registration>();
    transforms.front().registration = std::make_shared<Registration>(whole);
  }
  Step moving = step_onto(output);
  moving.settings.values["transform"] = transforms;
  return moving;
}

Pipeline following_steps(const SourcePtr& scan, const Pipeline& scan_steps, std::span<const StepGrid> made,
                         Kind kind, const std::optional<Pipeline>& own, const std::string& method) {
  Pipeline steps = own.value_or(Pipeline{});
  Pipeline of_values;
  SourcePtr input = scan;
  bool cropped = false;
  for (std::size_t i = 0; i < made.size(); input = made[i++].output) {
    const Step& step = scan_steps[i];
    // What was cut from the scan must not come back where the scan has only fill.
    if (made[i].has_fill && std::exchange(cropped, false)) steps.push_back(step_onto(input));
    if (const std::optional<Step> moving = step_moving_as(step, input->info(), made[i].output)) {
      steps.push_back(*moving);
    } else if (!on_one_grid(input->info(), made[i].output->info())) {
      cropped |= !step.filter->resamples &&
                 shared_volume(input->info(), made[i].output->info()) < 0.9999 * volume_of(input->info());
    } else if (step.enabled && step.filter->changes_values) {
      of_values.push_back(step);
    }
  }
  const bool is_there = !steps.empty() && steps.back().settings.has("transform") &&
                        steps.back().settings.value("like") == step_onto(input).settings.value("like");
  if (!is_there) steps.push_back(step_onto(input));
  for (Step& move : steps | std::views::drop(own ? own->size() : 0)) move.settings.values["method"] = method;
  if (kind == Kind::image && !own) steps.append_range(of_values);
  return steps;
}

}  // namespace voxscope
