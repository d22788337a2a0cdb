#include "core/data/axis_order.h"
#include "core/data/error.h"
#include "core/pipeline/filter_spec.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

ImageInfo with_geometry_of(ImageInfo info, const ImageInfo& donor) {
  if (!donor.has_spacing) fail(ErrorCode::bad_argument, "the image named as geometry has none to give");
  if (info.size != donor.size) {
    const bool reversed = Index3{info.size[2], info.size[1], info.size[0]} == donor.size;
    fail(ErrorCode::bad_argument, "the input has {} voxels, and the image named as geometry {}; {}",
         describe_size(info.size), describe_size(donor.size),
         reversed ? "an array that was saved with x first, as nibabel has it, needs " + option("axes", "xyz")
                  : "they must be equal");
  }
  // Gradients were given along the voxel axes, and stay with them.
  for (Gradient& gradient : info.meaning.gradients)
    gradient.direction =
        donor.geometry.direction_from_axes(info.geometry.direction_along_axes(gradient.direction));
  const bool moves = info.oriented && largest_shift(info.geometry, donor.geometry, to_vec3(info.size)) > 0.01;
  info.frame_of_reference = {donor.frame_of_reference.uid, moves || donor.frame_of_reference.moved};
  info.geometry = donor.geometry;
  info.stored_grid = info.grid();
  info.oriented = donor.oriented;
  info.has_spacing = true;
  info.nifti.sform_code = donor.nifti.sform_code;
  info.nifti.qform_code = donor.nifti.qform_code;
  if (info.frame_step == 0 && info.frames == donor.frames) info.frame_step = donor.frame_step;
  return info;
}

// A slice is saved upright, so a picture of it is turned back to the order in which the slice is stored.
SourcePtr in_order_of(const SourcePtr& image, const ImageInfo& slice) {
  ImageInfo info = image->info();
  const ImageInfo upright = as_upright_picture(grid_source(slice))->info();
  if (!info.is_picture || info.has_spacing || info.size != upright.size) return image;
  info.geometry = upright.geometry;
  return reordered(with_info(image, info), order_onto(upright, slice).value_or(AxisOrder{}));
}

Outcome convert(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const DType stored = input->info().dtype;
  const DType dtype = chosen_dtype(settings, stored, stored);
  Outcome outcome{cast_source(input, dtype), holds_exactly(dtype, stored) ? "values unchanged" : "rounded"};
  if (!settings.has("geometry")) return outcome;
  const ImageInfo& donor = settings.image("geometry")->info();
  const SourcePtr turned = in_order_of(outcome.image, donor);
  outcome.input_geometry =
      turned == outcome.image ? donor.geometry : as_upright_picture(grid_source(donor))->info().geometry;
  outcome.image = with_info(turned, with_geometry_of(turned->info(), donor));
  outcome.method += ", with a new geometry";
  return outcome;
}

}  // namespace

FilterSpec convert_filter() {
  return {
      .id = "convert",
      .title = "Convert type",
      .topic = Topic::grids,
      .summary = "Save the same voxels and geometry in another format or type",
      .other_names = "cast, dtype, format",
      .description = "The output's extension chooses the format. Values change only if a dtype is asked for.",
      .keeps_quantity = true,
      .effect =
          [](const Settings& settings) {
            return settings.has("geometry") ? Effect::placement : Effect::values;
          },
      .input_use = always<InputUse::once>,
      .parameters = {dtype_parameter("unchanged"),
                     {.name = "geometry",
                      .label = "Geometry",
                      .help =
                          "Take the spacing, origin and orientation of this image, which has the same size.",
                      .type = ParameterType::image,
                      .grid_only = true}},
      .examples = {{"scan.nii.gz scan.npy", "the voxels as a NumPy array"},
                   {"scan.nii.gz small.nii.gz --dtype int16", "rounded to 16 bits"},
                   {"mask.npy placed.nii.gz --geometry scan.nii.gz", "an array, back in its scan's place"}},
      .apply = convert,
  };
}

}  // namespace voxscope
