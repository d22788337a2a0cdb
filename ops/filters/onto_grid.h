#pragma once

#include "core/pipeline/pipeline.h"

namespace voxscope {

/// The step that puts an image on the voxels of `grid`, by position.
Step step_onto(const SourcePtr& grid);

/// `image` on the voxels of `grid`. If it has them already, in any order, it keeps its values and its type.
SourcePtr moved_onto(const ImageInfo& grid, const SourcePtr& image, const Context& context,
                     const Value& fill = {});

/// The same, but each voxel is a copy of the one that it lies in, and 0 outside.
SourcePtr picked_onto(const ImageInfo& grid, const SourcePtr& image, const Context& context);

/// The voxels of a box, which may reach beyond the grid.
ImageInfo cut_to(ImageInfo grid, const std::array<Span, 3>& box);

/// The settings of crop that keep these voxels along x, y and z.
Settings box_settings(const std::array<Span, 3>& box);

}  // namespace voxscope
