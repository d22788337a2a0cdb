#include <algorithm>

#include "core/data/text.h"
#include "core/pipeline/filter_spec.h"
#include "ops/filters/resample_grid.h"
#include "ops/filters/sources.h"

namespace voxscope {
namespace {

Outcome resample(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  const bool labels = before.kind == Kind::labels;
  const std::string& asked = settings.choice("method");
  const bool nearest = asked == "nearest" || (asked == "auto" && labels);

  const ResampleGrid grid = resample_grid(before, settings);
  ImageInfo after = before;
  after.size = grid.size;
  after.geometry = grid.geometry;
  after.dtype =
      chosen_dtype(settings, before.dtype, labels && nearest ? before.dtype : blended_dtype(before.dtype));
  if (labels && !nearest) {
    after.kind = Kind::image;
    after.kind_reason = "its labels were blended";
  }
  require_room_for(after);

  const bool antialias =
      settings.flag("antialias") &&
      std::ranges::any_of(grid.samplings, [](const Sampling& axis) { return axis.step > 1; });
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) {
    maps[axis] = nearest ? nearest_map(grid.samplings[axis]) : linear_map(grid.samplings[axis], antialias);
  }
  std::string method = nearest ? "nearest" : (antialias ? "linear, anti-aliased" : "linear");
  if (labels) method += nearest ? ", so labels stay labels" : ", which blends the labels";
  return {mapped_source(input, after, std::move(maps)), method};
}

// The spacing as a header's float32 meant it.
Value current_spacing(const ImageInfo& input) {
  Numbers spacing;
  for (const double step : input.geometry.spacing()) spacing.push_back(*parse_number(text("{:.6g}", step)));
  return spacing;
}

}  // namespace

FilterSpec resample_filter() {
  return {
      .id = "resample",
      .title = "Resample",
      .summary = "Put a scan on another grid without moving its anatomy",
      .description =
          "Intensities are interpolated linearly, with anti-aliasing where an axis shrinks. Label maps are "
          "recognised and take the nearest voxel. An axis of size 1 stays as it is.",
      .parameters =
          {
              {.name = "spacing",
               .label = "Spacing",
               .help = "The new distance between voxels.",
               .type = ParameterType::per_axis,
               .unit = "mm",
               .range = {.min = 0, .max = 1e9, .excludes_min = true},
               .group = "grid",
               .suggestion = current_spacing},
              {.name = "size",
               .label = "Size",
               .help = "The new number of voxels, over the same extent.",
               .type = ParameterType::per_axis,

               .range = Range::counting(1),
               .group = "grid",
               .suggestion =
                   [](const ImageInfo& input) { return Numbers(input.size.begin(), input.size.end()); }},
              {.name = "scale",
               .label = "Scale",
               .help = "A factor on the number of voxels, over the same extent.",
               .type = ParameterType::per_axis,
               .range = Range::positive(),
               .group = "grid",
               .suggestion = [](const ImageInfo&) { return Numbers{1}; }},
              {.name = "method",
               .label = "Method",
               .help = "How values are found: auto is linear for intensities and nearest for labels.",
               .type = ParameterType::choice,
               .default_value = "auto",
               .choices = {"auto", "nearest", "linear"}},
              {.name = "anchor",
               .label = "Anchor",
               .help = "What stays in place: the centre, the outer edges (by adjusting the spacing) or the "
                       "first voxel.",
               .type = ParameterType::choice,
               .default_value = "center",
               .choices = {"center", "extent", "first-voxel"}},
              {.name = "antialias",
               .label = "Anti-alias",
               .help = "Average over the voxels that a shrinking axis would skip.",
               .type = ParameterType::flag,
               .default_value = true},
              dtype_parameter("float32 for intensities (float64 stays) and the input's for labels"),
          },
      .examples = {{"t1.nii.gz t1_1mm.nii.gz --spacing 1", "1 mm along every axis"},
                   {"ct.nii.gz ct_fine.nii.gz --spacing 0.8,0.8,2.5 --dtype same", "x,y,z; keep int16"},
                   {"atlas.nii.gz atlas_2mm.nii.gz --spacing 2", "labels need no flag"},
                   {"photo.png half.png --scale 0.5", "half as many pixels each way"}},
      .apply = resample,
  };
}

}  // namespace voxscope
