#include <algorithm>
#include <utility>

#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "core/pipeline/filter_spec.h"
#include "ops/filters/regrid.h"
#include "ops/filters/resample_grid.h"
#include "ops/filters/results.h"
#include "ops/filters/sources.h"

namespace voxscope {
namespace {

Interpolation chosen_interpolation(const Settings& settings, Kind kind) {
  const std::string& method = settings.choice("method");
  if (method == "auto") return kind == Kind::labels ? Interpolation::nearest : Interpolation::linear;
  if (method == "nearest") return Interpolation::nearest;
  if (method == "vote") return Interpolation::vote;
  return method == "cubic" ? Interpolation::cubic : Interpolation::linear;
}

std::string describe_method(const ImageInfo& input, const Regridding& how, bool shrinks) {
  constexpr std::array names{"nearest", "linear", "cubic", "vote"};
  std::string method = names.at(std::to_underlying(how.interpolation));
  if (blends(how.interpolation) && how.antialias && shrinks) method += ", anti-aliased";
  return method_for(input, method, blends(how.interpolation));
}

void check_fill(double fill, DType dtype) {
  const Tensor stored(dtype, {1});
  Tally tally;
  dispatch(Cast{Tensor::of(DType::float64, {1}, {fill}), stored}, {.tally = &tally});
  if (tally.clipped > 0 || (!is_floating(dtype) && stored.values()[0] != fill)) {
    fail(ErrorCode::bad_argument, "fill is {}, which {} cannot hold; use another value or dtype", fill,
         name(dtype));
  }
}

Outcome resample(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  const bool labels = before.kind == Kind::labels;
  const bool straighten = settings.flag("straighten");
  const Regridding how{chosen_interpolation(settings, before.kind), settings.flag("antialias"),
                       settings.number("fill")};
  if (how.interpolation == Interpolation::vote && !labels) {
    fail(ErrorCode::bad_argument,
         "vote is for label maps, and this is an image because {}; use --kind labels if it is one",
         before.kind_reason);
  }
  if (straighten && settings.has("like"))
    fail(ErrorCode::bad_argument, "like and straighten exclude each other; give one");

  ImageInfo after = before;
  const bool keeps_labels = labels && !blends(how.interpolation);
  after.dtype =
      chosen_dtype(settings, before.dtype, keeps_labels ? before.dtype : blended_dtype(before.dtype));
  if (labels && !keeps_labels) {
    after.kind = Kind::image;
    after.kind_reason = "its labels were blended";
  }

  Outcome outcome;
  ResampleGrid grid;
  if (settings.has("like")) {
    const ImageInfo& reference = settings.image("like")->info();
    grid = {reference.size, reference.geometry};
    after.oriented &= reference.oriented;
    after.has_spacing = reference.has_spacing;
    if (before.oriented != reference.oriented) {
      outcome.warnings.push_back(text("the {} has no orientation, so the two may not line up",
                                      before.oriented ? "reference" : "input"));
    }
  } else {
    grid = resample_grid(straighten ? straightened(before) : before, settings);
  }
  after.size = grid.size;
  after.geometry = grid.geometry;
  require_room_for(after);

  const bool by_position = straighten || settings.has("like");
  if (by_position) {
    check_fill(how.fill, after.dtype);
    if (shared_volume(before, after) == 0)
      outcome.warnings.emplace_back("the two grids do not overlap, so every voxel is the fill value");
  }
  const auto source_on = [=](const Offload* offload) {
    Regridding there = how;
    there.offload = offload;
    return by_position ? regridded_source(input, after, there)
                       : sampled_source(input, after, grid.samplings, there);
  };
  outcome.image = source_on(nullptr);
  outcome.offload = [=](Outcome& moved, const Offload& offload) { moved.image = source_on(&offload); };
  outcome.wiring = [=] {
    return by_position ? regridded_wiring(input->info(), after, how) : sampled_wiring(grid.samplings, how);
  };
  // Shrinking an axis to one voxel averages it, but another image's single slice is only sampled.
  const Vec3 spans =
      footprint(placement_in(before.geometry, after.geometry), by_position ? after.size : before.size);
  outcome.method = describe_method(before, how, std::ranges::max(spans) > 1);
  return outcome;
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
      .keeps_quantity = true,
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
              {.name = "like",
               .label = "Match grid",
               .help = "Take this image's grid, whatever its flips, axis order, rotation or shear.",
               .type = ParameterType::image,
               .group = "grid"},
              {.name = "method",
               .label = "Method",
               .help = "How values are found: auto is linear for intensities and nearest for labels; vote "
                       "takes the label with the most linear weight.",
               .type = ParameterType::choice,
               .default_value = "auto",
               .choices = {"auto", "nearest", "linear", "cubic", "vote"}},
              {.name = "anchor",
               .label = "Anchor",
               .help = "What stays in place: the centre, the outer edges (by adjusting the spacing) or the "
                       "first voxel.",
               .type = ParameterType::choice,
               .default_value = "center",
               .choices = {"center", "extent", "first-voxel"},
               .applies = [](const Settings& settings) { return !settings.has("like"); }},
              {.name = "antialias",
               .label = "Anti-alias",
               .help = "Average over the voxels that a shrinking axis would skip.",
               .type = ParameterType::flag,
               .default_value = true},
              {.name = "straighten",
               .label = "Straighten",
               .help = "Turn a tilted or oblique volume onto the patient's axes.",
               .type = ParameterType::flag,
               .default_value = false,
               .waives = "grid"},
              {.name = "fill",
               .label = "Fill",
               .help =
                   "The value beyond the input, where another image's grid or a straightened one reaches.",
               .default_value = 0.0,
               .range = {.takes_nan = true},
               .applies =
                   [](const Settings& settings) {
                     return settings.has("like") || settings.value("straighten") == Value{true};
                   }},
              dtype_parameter("float32 for intensities (float64 stays) and the input's for labels"),
          },
      .examples = {{"t1.nii.gz t1_1mm.nii.gz --spacing 1", "1 mm along every axis"},
                   {"ct.nii.gz ct_fine.nii.gz --spacing 0.8,0.8,2.5 --dtype same", "x,y,z; keep int16"},
                   {"atlas.nii.gz atlas_2mm.nii.gz --spacing 2", "labels need no flag"},
                   {"mask.nii.gz mask_ct.nii.gz --like ct.nii.gz", "onto the voxels of another image"},
                   {"photo.png half.png --scale 0.5", "half as many pixels each way"}},
      .apply = resample,
  };
}

}  // namespace voxscope
