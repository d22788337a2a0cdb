#include "ops/filters/onto_grid.h"

#include "core/data/axis_order.h"
#include "ops/filters/filters.h"

namespace voxscope {

Step step_onto(const SourcePtr& grid) {
  return {&filter_named("resample"), {{{"like", ImageArgument{"the first role's grid", grid}}}}};
}

SourcePtr moved_onto(const ImageInfo& grid, const SourcePtr& image, const Context& context) {
  if (const std::optional<AxisOrder> order = order_onto(image->info(), grid)) return reordered(image, *order);
  const Step step = step_onto(grid_source(grid));
  return step.filter->apply(image, complete(*step.filter, step.settings), context).image;
}

Settings box_settings(const std::array<Span, 3>& box) {
  return {{{"start", Numbers(std::from_range, box | std::views::transform(&Span::begin))},
           {"size", Numbers(std::from_range, box | std::views::transform(&Span::size))}}};
}

}  // namespace voxscope
