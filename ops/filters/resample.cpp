#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/axis_order.h"
#include "core/data/components.h"
#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "core/pipeline/filter_spec.h"
#include "ops/resample/folds.h"
#include "ops/resample/motion.h"
#include "ops/resample/recipes.h"
#include "ops/resample/regrid.h"
#include "ops/resample/resample_grid.h"
#include "ops/resample/sampler.h"
#include "ops/resample/transform.h"
#include "ops/sources/offload.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

bool is_by_position(const Settings& settings) {
  return settings.has("like") || settings.has("transform") || settings.is_on("straighten");
}

// Null if the method is left to a recipe, or to the default.
const Kernel* asked_kernel(const Settings& settings, const ImageInfo& input, Kind kind) {
  const std::string& method = settings.choice("method");
  if (method == "auto") {
    const std::string& for_labels = settings.choice("label-method");
    return kind == Kind::labels && for_labels != "nearest" ? &kernel_named(for_labels) : nullptr;
  }
  const Kernel& kernel = kernel_named(method);
  if (!kernel.needs_labels() || certain_kind(input) == Kind::labels) return &kernel;
  fail(ErrorCode::bad_argument, "{} is for label maps, and this is an image because {}; use {} if it is one",
       method, input.kind_reason, option("kind", "labels"));
}

const Kernel& chosen_kernel(const Settings& settings, const ImageInfo& input, bool copies) {
  // Voxels that are only copied are the same for either kind.
  const Kind kind = copies || settings.choice("method") != "auto" ? input.kind : certain_kind(input);
  if (const Kernel* asked = asked_kernel(settings, input, kind)) return *asked;
  const ResampleRecipe* recipe = recipe_in(settings);
  if (kind == Kind::labels) return recipe != nullptr && recipe->quorum > 0 ? vote_kernel : nearest_kernel;
  return recipe != nullptr ? *recipe->kernel : linear_kernel;
}

// The settings with which a recipe makes the grid itself, which it can for another image of the same extent.
std::optional<Settings> for_recipe(Settings settings, const ImageInfo& input) {
  if (recipe_in(settings) == nullptr || settings.has("transform") || settings.flag("straighten"))
    return std::nullopt;
  if (!settings.has("like")) return settings;
  const ImageInfo reference = settings.image("like")->info();
  settings.values["like"] = {};
  settings.values["size"] = Numbers(std::from_range, reference.size);
  ImageInfo resized = reference;
  resized.geometry = resample_grid(input, settings).geometry;
  return on_one_grid(resized, reference) ? std::optional(settings) : std::nullopt;
}

std::string describe_method(const ImageInfo& input, const Regridding& how, bool shrinks) {
  std::string method(how.kernel->name);
  if (how.kernel->blends() && how.antialias && shrinks) method += ", anti-aliased";
  return method_for(input, method, how.kernel->blends());
}

void take_grid(ImageInfo& after, const ImageInfo& reference, Outcome& outcome) {
  if (after.oriented != reference.oriented) {
    outcome.notices.emplace_back(NoticeCode::no_orientation,
                                 text("the {} has no orientation, so the two may not line up",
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

// Where the samples lie: along the input's own axes if there are `samplings`, and otherwise by position.
struct SampleGrid {
  /// The input where it is taken to lie, which is where any affine transform puts it.
  ImageInfo before;
  ImageInfo after;
  std::optional<std::array<Sampling, 3>> samplings;
  /// Null unless a transform holds a displacement field.
  std::shared_ptr<const Transform> warp;
};

SampleGrid chosen_grid(const ImageInfo& input, const Settings& settings, Outcome& outcome) {
  const bool straighten = settings.flag("straighten");
  if (straighten && settings.has("like"))
    fail(ErrorCode::bad_argument, "like and straighten exclude each other; give one");
  SampleGrid grids{input, input};
  if (settings.has("like")) {
    const ImageInfo& reference = settings.image("like")->info();
    outcome.input_geometry = grids.before.geometry = geometry_beside(input, reference);
    take_grid(grids.after, reference, outcome);
    return grids;
  }
  if (straighten && !input.oriented)
    fail(ErrorCode::bad_argument, "the file gives no patient axes to straighten onto");
  const ResampleGrid grid = resample_grid(straighten ? straight_around(input) : input, settings);
  grids.after.size = grid.size;
  grids.after.geometry = grid.geometry;
  if (!is_by_position(settings)) grids.samplings = grid.samplings;
  return grids;
}

void apply_transforms(const Settings& settings, SampleGrid& grids, Outcome& outcome, const Context& context) {
  auto& [before, after, samplings, warp] = grids;
  const Transforms transforms = settings.transforms("transform");
  const ImageInfo* reference = settings.has("like") ? &settings.image("like")->info() : nullptr;
  const std::vector<TransformLink> chain = chain_of(transforms, before, reference);
  const Motion& motion = outcome.motion.emplace(motion_of(transforms, chain));
  outcome.notices.append_range(turn_directions(motion, after));
  for (const auto& [path, folds] : motion.folds)
    outcome.notices.emplace_back(NoticeCode::folds, path + " " + describe(folds));
  // The slices are no longer those that were acquired, and the file's grid is in another space.
  after.nifti.dim_info = after.nifti.slice_code = 0;
  after.nifti.slice_start = after.nifti.slice_end = 0;
  after.nifti.slice_duration = 0;
  after.stored_grid = reference != nullptr ? reference->stored_grid : std::nullopt;
  if (motion.deforms) {
    require_room_for(after);
    warp = std::make_shared<Transform>(before, after, chain, context);
  } else {
    before.geometry = compose(motion.affine, before.geometry);
  }
}

std::string describe_transforms(const Settings& settings, const Motion& motion) {
  const std::size_t count = settings.transforms("transform").size();
  if (count > 1) return text(", through {} transforms", count);
  return motion.deforms ? ", through a warp" : ", through an affine transform";
}

Outcome resample(const SourcePtr& given, const Settings& settings, const Context& context) {
  if (const std::optional<Settings> own = for_recipe(settings, given->info())) {
    return resample_by_recipe(given, *recipe_in(settings),
                              asked_kernel(settings, given->info(), given->info().kind), *own, context);
  }
  Outcome outcome;
  SampleGrid grids = chosen_grid(given->info(), settings, outcome);
  if (settings.has("transform")) apply_transforms(settings, grids, outcome, context);
  auto& [before, after, samplings, warp] = grids;
  check_tensors(before, after);
  const Kernel& kernel = chosen_kernel(settings, before, !warp && order_onto(before, after));
  const Regridding how{
      .kernel = &kernel,
      .antialias = settings.flag("antialias") && recipe_in(settings) == nullptr && &kernel != &shape_kernel,
      .transform = warp};
  after = regridded(after, after.size, settings, before.kind != Kind::labels || kernel.blends());

  const Numbers fills = samplings ? Numbers{0} : chosen_fills(settings, before, after.dtype);
  after.meaning.may_have_nan |= std::ranges::any_of(fills, [](double fill) { return std::isnan(fill); });
  if (!samplings && (warp ? !warp->meets_input(context) : shared_volume(before, after) == 0)) {
    outcome.notices.emplace_back(
        NoticeCode::no_overlap,
        outcome.motion
            ? "the transform sends every voxel outside the input, so all are the fill value; it may need to "
              "be inverted, or the chain may be in the wrong order"
            : "the two grids do not overlap, so every voxel is the fill value");
  }
  outcome.has_fill = warp || (reaches_beyond(before, after) && !samplings);
  outcome.overshoots = kernel.overshoots();
  if (warp) outcome.motion->fills = fills;

  outcome.image = resampled(with_info_on_device(given, before), after, how, fills, samplings);
  if (before.meaning.basis) outcome.image = with_vectors_in(outcome.image, *before.meaning.basis);
  outcome.stencil = [grids, how, limits = Context{.resources = context.resources}] {
    Stencil stencil = grids.samplings ? sampled_stencil(*grids.samplings, how)
                                      : regridded_stencil(grids.before, grids.after, how, limits);
    stencil.skips_missing =
        how.kernel->blends() && (grids.before.may_lack_data() || grids.before.has_alpha());
    return stencil;
  };
  // Shrinking an axis to one voxel averages it, but another image's single slice is only sampled.
  const Vec3 spans =
      warp ? warp->footprint()
           : footprint(index_map(before.geometry, after.geometry), samplings ? before.size : after.size);
  outcome.method = describe_method(before, how, std::ranges::max(spans) > 1);
  if (outcome.motion) outcome.method += describe_transforms(settings, *outcome.motion);
  if (outcome.has_fill) outcome.method += ", filled with " + describe_fill(settings, before, fills);
  return outcome;
}

void suit_kind(Settings& settings, const ImageInfo& input) {
  const std::string method = settings.choice("method");
  if (method == "auto" || (method == "nearest" && settings.choice("label-method") == "nearest")) return;
  if ((certain_kind(input) == Kind::labels) != kernel_named(method).needs_labels())
    settings.values["method"] = "auto";
}

std::vector<std::string> method_names() {
  std::vector<std::string> names{"auto"};
  for (const Kernel* kernel : all_kernels()) names.emplace_back(kernel->name);
  return names;
}

std::vector<std::string> recipe_names() {
  std::vector<std::string> names{"none"};
  for (const ResampleRecipe& recipe : resample_recipes()) names.push_back(recipe.name);
  return names;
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
      .topic = Topic::grids,
      .summary = "Put a scan on another grid, in place or through a registration",
      .other_names =
          "resize, zoom, scale, interpolate, reslice, regrid, isotropic, downsample, warp, register, "
          "transform",
      .description =
          "Intensities are interpolated linearly, with anti-aliasing where an axis shrinks. Label maps are "
          "recognised and take the nearest voxel. Voxels without data are left out of a blend. An axis of "
          "size 1 stays as it is, unless a list of sizes names it.",
      .keeps_quantity = true,
      .resamples = true,
      .effect = always<Effect::interpolation>,
      .suit_kind = suit_kind,
      .input_use =
          [](const Settings& settings) {
            return is_by_position(settings) ? InputUse::repeatedly : InputUse::with_margin;
          },
      .parameters =
          {
              {.name = "spacing",
               .label = "Spacing",
               .help = "The new distance between voxels. An axis given as keep stays as it is.",
               .type = ParameterType::per_axis,
               .unit = "mm",
               .choices = {"keep"},
               .range = {.min = 0, .max = 1e9, .excludes_min = true},
               .group = "grid",
               .suits = [](const ImageInfo& input) { return input.has_spacing; },
               .suggestion = current_spacing},
              {.name = "size",
               .label = "Size",
               .help = "The new number of voxels, over the same extent.",
               .type = ParameterType::per_axis,
               .choices = {"keep"},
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
              {.name = "transform",
               .label = "Transform",
               .help =
                   "Move the image through a registration: a file of ITK, ANTs or FreeSurfer, or a "
                   "displacement "
                   "field. Give several in the order of antsApplyTransforms. Put inverse: before a name to "
                   "invert it, and fsl: or ras: before that of a bare 4 x 4 matrix.",
               .type = ParameterType::transforms,
               .waives = "grid",
               .suits = [](const ImageInfo& input) { return input.has_spacing; }},
              {.name = "method",
               .label = "Method",
               .help = "How intensities are found: auto is linear; cubic, bspline and lanczos are sharper, "
                       "and can overshoot; vote and shape are the label methods.",
               .type = ParameterType::choice,
               .default_value = "auto",
               .choices = method_names(),
               .suits = [](const ImageInfo& input) { return input.kind == Kind::image; }},
              {.name = "label-method",
               .label = "Label method",
               .help = "How labels are found: the nearest, the one with the most linear weight, or by their "
                       "shapes, which smooths thick slices.",
               .type = ParameterType::choice,
               .default_value = "nearest",
               .choices = {"nearest", "vote", "shape"},
               .suits = [](const ImageInfo& input) { return input.kind == Kind::labels; }},
              {.name = "recipe",
               .label = "Recipe",
               .help = "Give that tool's grid and voxels. It sets the anchor and the methods, and never "
                       "anti-aliases.",
               .type = ParameterType::choice,
               .default_value = "none",
               .choices = recipe_names(),
               .applies =
                   [](const Settings& settings) {
                     return !is_by_position(settings) || recipe_in(settings) != nullptr;
                   },
               .suits = [](const ImageInfo& input) { return input.size[2] > 1; }},
              {.name = "slices",
               .label = "Thick slices",
               .help = "For nnunet: the axis whose slices are resized one by one.",
               .type = ParameterType::choice,
               .default_value = "auto",
               .choices = {"auto", "none", "x", "y", "z"},
               .applies =
                   [](const Settings& settings) {
                     return recipe_in(settings) != nullptr && recipe_in(settings)->parts_slices;
                   }},
              {.name = "anchor",
               .label = "Anchor",
               .help = "What stays in place: the centre, the outer edges (by adjusting the spacing) or the "
                       "first voxel.",
               .type = ParameterType::choice,
               .default_value = "center",
               .choices = {"center", "extent", "first-voxel"},
               .applies =
                   [](const Settings& settings) {
                     return !settings.has("like") && recipe_in(settings) == nullptr;
                   }},
              {.name = "antialias",
               .label = "Anti-alias",
               .help = "Average over the voxels that a shrinking axis would skip.",
               .type = ParameterType::flag,
               .default_value = true,
               .applies = [](const Settings& settings) { return recipe_in(settings) == nullptr; }},
              {.name = "straighten",
               .label = "Straighten",
               .help = "Turn a tilted or oblique volume onto the patient's axes.",
               .type = ParameterType::flag,
               .default_value = false,
               .waives = "grid",
               .applies =
                   [](const Settings& settings) {
                     return !settings.has("like") || settings.is_on("straighten");
                   },
               .suits = [](const ImageInfo& input) { return input.oriented && input.size[2] > 1; }},
              {.name = "fill",
               .label = "Fill",
               .help = "The value beyond the input, where a transform, another image's grid or a "
                       "straightened one reaches: a "
                       "number, nan, or auto for the background, such as air in a CT.",
               .default_value = "auto",
               .choices = {"auto"},
               .range = {.takes_nan = true},
               .is_level = true,
               .applies = is_by_position},
              dtype_parameter("float32 for intensities (float64 stays) and the input's for labels"),
          },
      .examples = {{"t1.nii.gz t1_1mm.nii.gz --spacing 1", "1 mm along every axis"},
                   {"ct.nii.gz ct_fine.nii.gz --spacing 0.8,0.8,2.5 --dtype same", "x,y,z; keep int16"},
                   {"atlas.nii.gz atlas_2mm.nii.gz --spacing 2", "labels need no flag"},
                   {"mask.nii.gz mask_ct.nii.gz --like ct.nii.gz", "onto the voxels of another image"},
                   {"ct.nii.gz ct_1mm.nii.gz --spacing 1,1,keep --method bspline",
                    "a spline, within each slice"},
                   {"t1.nii.gz t1_mni.nii.gz --like mni.nii.gz --transform 1Warp.nii.gz --transform "
                    "0GenericAffine.mat",
                    "through an ANTs registration"},
                   {"photo.png half.png --scale 0.5", "half as many pixels each way"}},
      .apply = resample,
  };
}

}  // namespace voxscope
