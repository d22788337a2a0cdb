#include "ops/filters/onto_grid.h"
#include "ops/sources/masks.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

Outcome mask(const SourcePtr& input, const Settings& settings, const Context& context) {
  const ImageInfo& info = input->info();
  const Numbers fills = chosen_fills(settings, info, info.dtype);
  return {masked(input, moved_onto(info, mask_of(settings.image("with")), context), fills),
          describe_fill(settings, info, fills) + " outside the mask"};
}

}  // namespace

FilterSpec mask_filter() {
  return {
      .id = "mask",
      .title = "Mask",
      .summary = "Clear an image outside a mask",
      .other_names = "skull strip, cut out",
      .description = "The mask is every voxel that is not 0, and is matched by position, whatever its grid.",
      .only_clears = true,
      .input_use = always<InputUse::once>,
      .parameters = {{.name = "with",
                      .label = "With",
                      .help = "The mask or label map.",
                      .type = ParameterType::image,
                      .group = "mask",
                      .any_grid = true},
                     fill_parameter("outside the mask")},
      .examples = {{"t1.nii.gz brain.nii.gz --with brain_mask.nii.gz", "without the skull"}},
      .apply = mask};
}

}  // namespace voxscope
