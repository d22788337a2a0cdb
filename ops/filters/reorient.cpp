#include "core/data/axis_order.h"
#include "core/data/error.h"
#include "core/pipeline/filter_spec.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

Outcome reorient(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  const std::string code = uppercase(trim(settings.choice("to")));
  const std::optional<AxisOrder> order = order_towards(before.geometry, code);
  if (!order) {
    fail(ErrorCode::bad_argument,
         "to is {:?}; use one letter each of R or L, A or P, and S or I, such as RAS", code.substr(0, 20));
  }
  if (!before.oriented) {
    fail(ErrorCode::bad_argument,
         "the file does not say how the patient lay; give it the geometry of its scan first, with convert {}",
         option("geometry"));
  }
  const SourcePtr result = reordered(input, *order);
  check_tensors(before, result->info());
  return {result, text("from {} to {}, values unchanged", before.geometry.orientation_code(), code)};
}

}  // namespace

FilterSpec reorient_filter() {
  return {.id = "reorient",
          .title = "Reorient",
          .topic = Topic::grids,
          .summary = "Flip and swap the axes into one order, without interpolating",
          .other_names = "flip, transpose, canonical, RAS, LPS",
          .description =
              "Every voxel keeps its value and its place in the patient. A tilted volume stays tilted.",
          .keeps_quantity = true,
          .effect = always<Effect::layout>,
          .suits = [](const ImageInfo& input) { return input.oriented; },
          .input_use = always<InputUse::once>,
          .parameters = {{.name = "to",
                          .label = "To",
                          .help = "The sides that x, y and z should point to.",
                          .type = ParameterType::text,
                          .default_value = "RAS"}},
          .examples = {{"t1.nii.gz t1_ras.nii.gz --to RAS", "x to the right, y to the front and z upwards"}},
          .apply = reorient};
}

}  // namespace voxscope
