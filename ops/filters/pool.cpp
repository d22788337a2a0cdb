#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

AxisMaps averaging_maps(const Index3& from, const Index3& to) {
  return {average_pool_map(from[0], to[0]), average_pool_map(from[1], to[1]),
          average_pool_map(from[2], to[2])};
}

Outcome pool(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  const std::string& mode = settings.choice("mode");
  const bool averages = mode == "avg" || (mode == "auto" && certain_kind(before) != Kind::labels);
  ImageInfo after = regridded(before, size_from(settings, before), settings, averages);
  // Windows are rounded outwards at both ends, so their centres scatter evenly about this grid.
  Vec3 step = to_vec3(before.size);
  for (int axis = 0; axis < 3; ++axis) step[axis] /= static_cast<double>(after.size[axis]);
  after.geometry = before.geometry.sampled(0.5 * (step - Vec3{1, 1, 1}), step);
  AxisMaps maps = averaging_maps(before.size, after.size);
  return {.image = averages ? mapped_source(input, after, std::move(maps), AveragePoolRule{})
                            : maximised_source(input, after, std::move(maps)),
          .method = method_for(before, averages ? "the mean of each window" : "the maximum of each window",
                               averages),
          .stencil = [=] {
            return mapped_stencil(averaging_maps(before.size, after.size),
                                  averages ? Combination::sum : Combination::largest);
          }};
}

}  // namespace

FilterSpec pool_filter() {
  return {
      .id = "pool",
      .title = "Pool",
      .topic = Topic::operators,
      .summary = "Shrink to a size by the mean or the maximum of each window",
      .other_names = "downsample, binning, average pooling, max pooling",
      .description =
          "Adaptive pooling: windows overlap where the sizes do not divide. In a label map the highest label "
          "of a window wins, so regions grow into the background; resample keeps their size. An axis of size "
          "1 stays as it is, unless a list of sizes names it.",
      .keeps_quantity = true,
      .effect = always<Effect::grid>,
      .suit_kind = std::bind_front(spare_labels, "avg"),
      .parameters =
          {
              {.name = "size",
               .label = "Size",
               .help = "The new number of voxels.",
               .type = ParameterType::per_axis,
               .range = Range::counting(1),
               .group = "size",
               .suggestion = scaled_size(0.5)},
              {.name = "mode",
               .label = "Mode",
               .help = "What each window gives: auto is avg for intensities and max for labels.",
               .type = ParameterType::choice,
               .default_value = "auto",
               .choices = {"auto", "avg", "max"}},
              dtype_parameter("float32 for avg (float64 stays) and the input's for max"),
          },
      .examples = {{"ct.nii.gz small.nii.gz --size 128,128,48 --mode avg", "block means"},
                   {"lesions.nii.gz coarse.nii.gz --size 32 --mode max", "no lesion disappears"}},
      .apply = pool,
  };
}

}  // namespace voxscope
