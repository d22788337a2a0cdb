#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/axis_order.h"
#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "core/pipeline/filter_spec.h"
#include "ops/sources/channels.h"
#include "ops/sources/regrid.h"
#include "ops/sources/resample_grid.h"
#include "ops/sources/results.h"
#include "ops/sources/sampler.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Interpolation chosen_interpolation(const Settings& settings, const ImageInfo& input, bool copies) {
  const std::string& method = settings.choice("method");
  if (method == "auto") {
    // Voxels that are only copied are the same for either kind.
    const Kind kind = copies ? input.kind : certain_kind(input);
    return kind == Kind::labels ? Interpolation::nearest : Interpolation::linear;
  }
  if (method == "nearest") return Interpolation::nearest;
  if (method != "vote") return method == "cubic" ? Interpolation::cubic : Interpolation::linear;
  if (certain_kind(input) == Kind::labels) return Interpolation::vote;
  fail(ErrorCode::bad_argument,
       "vote is for label maps, and this is an image because {}; use {} if it is one", input.kind_reason,
       option("kind", "labels"));
}

std::string describe_method(const ImageInfo& input, const Regridding& how, bool shrinks) {
  constexpr std::array names{"nearest", "linear", "cubic", "vote"};
  std::string method = names.at(std::to_underlying(how.interpolation));
  if (blends(how.interpolation) && how.antialias && shrinks) method += ", anti-aliased";
  return method_for(input, method, blends(how.interpolation));
}

void take_grid(ImageInfo& after, const ImageInfo& reference, Outcome& outcome) {
  if (after.oriented != reference.oriented) {
    outcome.warnings.push_back(text("the {} has no orientation, so the two may not line up",
                                    after.oriented ? "reference" : "input"));
  }
  after.size = reference.size;
  after.geometry = reference.geometry;
  after.oriented &= reference.oriented;
  after.has_spacing |= reference.has_spacing;
  if (!after.has_spacing) after.stored_grid = reference.stored_grid;
  if (!after.oriented) return;
  after.nifti.sform_code = reference.nifti.sform_code;
  after.nifti.qform_code = reference.nifti.qform_code;
}

// Along the input's own axes if there are `samplings`, and otherwise by position.
SourcePtr resampled(const SourcePtr& input, const ImageInfo& output, const Regridding& how,
                    const Numbers& fills, const std::optional<std::array<Sampling, 3>>& samplings) {
  const Sampler plain = [=](const SourcePtr& values, DType dtype, double fill) {
    ImageInfo sampled = output;
    sampled.channels = values->info().channels;
    sampled.dtype = dtype;
    const Regridding here{how.interpolation, how.antialias, fill};
    return samplings ? sampled_source(values, sampled, *samplings, here)
                     : regridded_source(values, sampled, here);
  };
  const Sampler sample = respecting(input->info(), how.interpolation, plain);
  std::vector<SourcePtr> sources;
  for (const double fill : fills) sources.push_back(sample(input, output.dtype, fill));
  return described_as(fills.size() == 1 ? sources[0] : channel_from_each(sources), output);
}

Outcome resample(const SourcePtr& given, const Settings& settings, const Context& /*context*/) {
  const bool straighten = settings.flag("straighten");
  if (straighten && settings.has("like"))
    fail(ErrorCode::bad_argument, "like and straighten exclude each other; give one");

  Outcome outcome;
  ImageInfo before = given->info();
  ImageInfo after = before;
  std::optional<std::array<Sampling, 3>> samplings;
  if (settings.has("like")) {
    const ImageInfo& reference = settings.image("like")->info();
    outcome.input_geometry = before.geometry = geometry_beside(before, reference);
    take_grid(after, reference, outcome);
  } else {
    const ResampleGrid grid = resample_grid(straighten ? straightened(before) : before, settings);
    after.size = grid.size;
    after.geometry = grid.geometry;
    if (!straighten) samplings = grid.samplings;
  }
  check_tensors(before, after);
  const SourcePtr input = described_as(given, before);
  const Regridding how{chosen_interpolation(settings, before, order_onto(before, after).has_value()),
                       settings.flag("antialias")};
  const bool keeps_labels = before.kind == Kind::labels && !blends(how.interpolation);
  after = regridded(after, after.size, settings, !keeps_labels);

  const Numbers fills = samplings ? Numbers{0} : chosen_fills(settings, before, after.dtype);
  after.meaning.may_have_nan |= std::ranges::any_of(fills, [](double fill) { return std::isnan(fill); });
  if (!samplings && shared_volume(before, after) == 0)
    outcome.warnings.emplace_back("the two grids do not overlap, so every voxel is the fill value");
  outcome.has_fill = reaches_beyond(before, after) && !samplings;

  outcome.image = resampled(input, after, how, fills, samplings);
  outcome.stencil = [=] {
    Stencil stencil = samplings ? sampled_stencil(*samplings, how) : regridded_stencil(before, after, how);
    stencil.skips_missing = blends(how.interpolation) && (before.may_lack_data() || before.has_alpha());
    return stencil;
  };
  // Shrinking an axis to one voxel averages it, but another image's single slice is only sampled.
  const Vec3 spans =
      footprint(index_map(before.geometry, after.geometry), samplings ? before.size : after.size);
  outcome.method = describe_method(before, how, std::ranges::max(spans) > 1);
  if (outcome.has_fill) outcome.method += ", filled with " + describe_fill(settings, before, fills);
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
          "recognised and take the nearest voxel. Voxels without data are left out of a blend. An axis of "
          "size 1 stays as it is.",
      .keeps_quantity = true,
      .resamples = true,
      .reading =
          [](const Settings& settings) {
            return settings.has("like") || settings.flag("straighten") ? Reading::repeatedly
                                                                       : Reading::with_margin;
          },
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
               .group = "grid",
               .grid_only = true},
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
                   "The value beyond the input, where another image's grid or a straightened one reaches: a "
                   "number, nan, or auto for the background, such as air in a CT.",
               .default_value = "auto",
               .choices = {"auto"},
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
