#include "core/data/error.h"
#include "ops/sources/neighbourhood.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Outcome variance(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  const Neighbourhood over(before, settings);
  const Index correction = settings.integer("correction");
  if (correction >= over.count()) {
    fail(ErrorCode::bad_argument,
         "correction is {}, but the number of values {} is {}; take more values, or a correction below that",
         correction, over.phrase(), over.count());
  }
  const ImageInfo after =
      other_quantity(over.grid(before), blended_dtype(before.dtype), Kind::image, "a variance");
  const auto statistic = [over, correction](const Tensor& block, const Tensor& voxels,
                                            const Context& context) {
    if (!over.axis) return dispatch(WindowVar{block, over.extents, correction, voxels}, context);
    dispatch(Var{block, {*over.axis}, correction, true, voxels}, context);
  };
  const DType exact = holds_exactly(DType::float32, before.dtype) ? DType::float32 : DType::float64;
  return {.image = over.source(over.axis ? cast_source(input, exact) : input, after, statistic),
          .method = method_for(before, "variance " + over.phrase(), true)};
}

}  // namespace

FilterSpec variance_filter() {
  std::vector<Parameter> parameters = neighbourhood_parameters();
  parameters.push_back({.name = "correction",
                        .label = "Correction",
                        .help = "Taken from the count before dividing: 1 for a sample, 0 for a population.",
                        .default_value = 1.0,
                        .range = Range::counting(0)});
  return {
      .id = "variance",
      .title = "Variance",
      .summary = "Map the variance along an axis, across frames or around each voxel",
      .other_names = "noise, texture, deviation",
      .description =
          "Sums are kept in float64, and the result is float32 (float64 stays). A NaN or an "
          "infinity among the values gives NaN.",
      .effect = [](const Settings& settings) { return settings.has("axis") ? Effect::grid : Effect::values; },
      .input_use = neighbourhood_reading,
      .parameters = parameters,
      .examples = {{"fmri.nii.gz noise.nii.gz --axis frames", "how much each voxel varies in time"},
                   {"t1.nii.gz texture.nii.gz --radius 2", "in a 5 x 5 x 5 window"}},
      .apply = variance,
  };
}

}  // namespace voxscope
