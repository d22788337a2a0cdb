#include "ops/resample/resample_grid.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/data/field_of_view.h"
#include "ops/resample/recipes.h"
#include "ops/resample/regrid.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

bool stays(const ImageInfo& input, const Settings& settings, int axis) {
  const ResampleRecipe* recipe = recipe_in(settings);
  if (recipe != nullptr && settings.has("spacing") &&
      std::abs(settings.per_axis("spacing")[axis] - input.geometry.spacing()[axis]) <
          recipe->spacing_tolerance)
    return true;
  for (const char* name : {"spacing", "size", "scale"}) {
    if (!settings.has(name)) continue;
    const bool grows = lists_axis(settings, "size", axis) && settings.per_axis("size")[axis] > 1;
    const bool may_grow = recipe != nullptr && recipe->parts_slices && input.oriented;
    return (input.size[axis] == 1 && !grows && !may_grow) || settings.per_axis(name)[axis] == keep_axis;
  }
  return true;
}

// Before it is rounded. The tools take a header's spacing noise and all, and their errors decide a half.
double size_by_recipe(const ImageInfo& input, const ResampleRecipe& recipe, const Settings& settings,
                      int axis) {
  const auto size = static_cast<double>(input.size[axis]);
  const bool by_scale = settings.has("scale");
  const double from = by_scale ? settings.per_axis("scale")[axis] : stored_spacing(input)[axis];
  const double to = by_scale ? 1 : settings.per_axis("spacing")[axis];
  if (recipe.anchor != "first-voxel") return size * (from / to);
  // MONAI subtracts the places of the first and the last voxel, in new voxels from the world's origin.
  const double first =
      by_scale ? 0 : dot(input.geometry.origin, normalized(input.geometry.axes[axis])) * (1 / to);
  return (size - 1) * (from * (1 / to)) + first - first + 1;
}

double wanted_size(const ImageInfo& input, const Settings& settings, int axis) {
  if (stays(input, settings, axis)) return static_cast<double>(input.size[axis]);
  if (settings.has("size")) return settings.per_axis("size")[axis];
  if (const ResampleRecipe* recipe = recipe_in(settings)) {
    const double noise = recipe->size_rounding == Ties::ceil ? 1e-4 : 0;
    return std::max(1.0,
                    rounded(size_by_recipe(input, *recipe, settings, axis) - noise, recipe->size_rounding));
  }
  const double factor =
      settings.has("scale")
          ? settings.per_axis("scale")[axis]
          : 1 / without_header_noise(settings.per_axis("spacing")[axis] / input.geometry.spacing()[axis]);
  // The tolerance keeps a half that float32 headers have blurred rounding up.
  return std::max(1.0, std::floor(static_cast<double>(input.size[axis]) * factor + 0.5 + 1e-4));
}

// A result of one voxel is most likely a slip of the unit.
void check_spacing(const ImageInfo& input, const Settings& settings) {
  if (!settings.has("spacing") || std::ranges::max(input.size) == 1) return;
  for (int axis = 0; axis < 3; ++axis) {
    // The tolerance is for the rounding of a header's spacing.
    if (input.size[axis] > 1 && (stays(input, settings, axis) ||
                                 settings.per_axis("spacing")[axis] <= 1.0001 * extent_of(input)[axis]))
      return;
  }
  fail(ErrorCode::bad_argument,
       "spacing is {} mm, which is wider than the whole image, whose own spacing is {}; use a finer one, or "
       "{} for a single voxel",
       describe(settings.value("spacing")), describe_spacing(input), option("size", "1"));
}

}  // namespace

Vec3 stored_spacing(const ImageInfo& input) {
  Vec3 spacing = input.geometry.spacing();
  // The length of a turned axis is off in its last digits, so equal spacings would differ.
  for (int axis = 0; axis < 3; ++axis) {
    if (input.nifti.version == 1) spacing[axis] = static_cast<float>(spacing[axis]);
    for (int other = 0; other < axis; ++other) {
      if (std::abs(spacing[axis] / spacing[other] - 1) < 1e-6) spacing[axis] = spacing[other];
    }
  }
  return spacing;
}

ImageInfo straight_around(const ImageInfo& input, const Geometry& motion) {
  const Geometry moved = compose(motion, input.geometry);
  const std::array<int, 3> moved_to = moved.nearest_patient_axes();
  const Vec3 count = to_vec3(input.size);
  ImageInfo straight = input;
  Vec3 size{};
  for (int axis = 0; const int lps : input.geometry.nearest_patient_axes()) {
    const double spacing = input.geometry.spacing()[std::ranges::find(moved_to, lps) - moved_to.begin()];
    straight.geometry.axes[axis] = {};
    straight.geometry.axes[axis][lps] = std::copysign(spacing, input.geometry.axes[axis][lps]);
    double extent = 0;
    for (int along = 0; along < 3; ++along) extent += (count[along] - 1) * std::abs(moved.axes[along][lps]);
    size[axis++] = std::ceil(extent / spacing - 1e-3) + 1;
  }
  straight.size = result_size(size);
  straight.geometry.origin =
      straight.geometry.origin + motion.to_world(centre_of(input)) - centre_of(straight);
  return straight;
}

Geometry geometry_beside(const ImageInfo& input, const ImageInfo& reference) {
  if (input.has_spacing != reference.has_spacing) {
    // A NIfTI header always gives a spacing, so 1 mm is meant if the other image has no more than a spacing
    // too.
    const bool is_nifti = (input.has_spacing ? reference : input).nifti.version > 0;
    if (is_nifti && !input.oriented && !reference.oriented) return input.geometry;
    fail(ErrorCode::bad_argument,
         "the {} has no geometry and the {} has one, so where they overlap is not known; give the first the "
         "geometry of an image of its size, with convert {}",
         input.has_spacing ? "reference" : "input", input.has_spacing ? "input" : "reference",
         option("geometry"));
  }
  if (input.has_spacing) return input.geometry;
  // The extents are those that the files had, so that what a crop has kept stays in its place.
  const Index3 ours = input.stored_grid.value_or(input.grid()).size;
  const Index3 theirs = reference.stored_grid.value_or(reference.grid()).size;
  if ((ours[2] == 1) != (theirs[2] == 1)) {
    fail(ErrorCode::bad_argument,
         "the input has {} voxels and the reference {}; a picture cannot match a volume", describe_size(ours),
         describe_size(theirs));
  }
  Vec3 step{};
  for (int axis = 0; axis < 3; ++axis)
    step[axis] = static_cast<double>(theirs[axis]) / static_cast<double>(ours[axis]);
  return compose(Geometry{}.sampled(0.5 * (step - Vec3{1, 1, 1}), step), input.geometry);
}

ResampleGrid resample_grid(const ImageInfo& input, const Settings& settings) {
  check_spacing(input, settings);
  const ResampleRecipe* recipe = recipe_in(settings);
  const std::string& anchor = recipe != nullptr ? recipe->anchor : settings.choice("anchor");
  const bool exact_spacing = settings.has("spacing") && anchor != "extent";
  ResampleGrid grid{.size = result_size({wanted_size(input, settings, 0), wanted_size(input, settings, 1),
                                         wanted_size(input, settings, 2)})};
  Vec3 first{};
  Vec3 stretch{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    grid.samplings[axis] = {input.size[axis], grid.size[axis]};
    if (stays(input, settings, axis)) continue;
    const auto old_size = static_cast<double>(input.size[axis]);
    const auto new_size = static_cast<double>(grid.size[axis]);
    stretch[axis] = exact_spacing ? settings.per_axis("spacing")[axis] / input.geometry.spacing()[axis]
                                  : old_size / new_size;
    const double step = exact_spacing ? without_header_noise(stretch[axis]) : stretch[axis];
    if (anchor != "first-voxel") first[axis] = (old_size - 1) / 2 - (new_size - 1) / 2 * step;
    grid.samplings[axis] = {input.size[axis], grid.size[axis], first[axis], step};
    grid.samplings[axis].ties_down = ties_down(input)[axis];
  }
  grid.geometry = input.geometry.sampled(first, stretch);
  return grid;
}

}  // namespace voxscope
