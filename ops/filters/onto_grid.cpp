#include "ops/filters/onto_grid.h"

#include "core/data/axis_order.h"
#include "ops/filters/filters.h"

namespace voxscope {

Step step_onto(const SourcePtr& grid) {
  return {&filter_named("resample"), {{{"like", ImageArgument{"the first role's grid", grid}}}}};
}

namespace {

SourcePtr onto(const ImageInfo& grid, const SourcePtr& image, const Settings& how, const Context& context) {
  if (const std::optional<AxisOrder> order = order_onto(image->info(), grid)) return reordered(image, *order);
  Step step = step_onto(grid_source(grid));
  step.settings.values.insert_range(how.values);
  return step.filter->apply(image, complete(*step.filter, step.settings), context).image;
}

}  // namespace

SourcePtr moved_onto(const ImageInfo& grid, const SourcePtr& image, const Context& context,
                     const Value& fill) {
  return onto(grid, image, {{{"fill", fill}}}, context);
}

SourcePtr picked_onto(const ImageInfo& grid, const SourcePtr& image, const Context& context) {
  return onto(grid, image, {{{"method", "nearest"}, {"dtype", "same"}, {"fill", 0.0}}}, context);
}

ImageInfo cut_to(ImageInfo grid, const std::array<Span, 3>& box) {
  grid.size = {box[0].size(), box[1].size(), box[2].size()};
  grid.geometry = grid.geometry.sampled(to_vec3({box[0].begin, box[1].begin, box[2].begin}), {1, 1, 1});
  return grid;
}

Settings box_settings(const std::array<Span, 3>& box) {
  return {{{"start", Numbers(std::from_range, box | std::views::transform(&Span::begin))},
           {"size", Numbers(std::from_range, box | std::views::transform(&Span::size))}}};
}

}  // namespace voxscope
