#pragma once

#include "core/pipeline/filter_spec.h"
#include "ops/resample/catalogue.h"

namespace voxscope {

/// Null if resample's settings name none.
const ResampleRecipe* recipe_in(const Settings& settings);

/// Absent if two are equally coarse.
std::optional<int> coarsest_axis(const Vec3& spacing);

/// The axis whose slices nnU-Net resizes one by one, if any.
std::optional<int> thick_axis(const Vec3& old_spacing, const Vec3& new_spacing);

/// Along the input's own axes. `asked` is null for the recipe's own method.
Outcome resample_by_recipe(const SourcePtr& input, const ResampleRecipe& recipe, const Kernel* asked,
                           const Settings& settings, const Context& context);

}  // namespace voxscope
