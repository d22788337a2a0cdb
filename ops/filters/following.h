#pragma once

#include <optional>
#include <span>

#include "core/pipeline/pipeline.h"

// How the other images of a case keep to its scan, in the window and in a batch.
namespace voxscope {

/// The step that puts an image on the voxels of `grid`, by position.
Step step_onto(const SourcePtr& grid);

/// `image` on the voxels of `grid`. If it has them already, in any order, it keeps its values and its type.
SourcePtr landed_on(const ImageInfo& grid, const SourcePtr& image, const Context& context);

/// The step that moves another image as `step` moved the scan from `input` to the grid `output`. Absent if it
/// has no transforms.
std::optional<Step> step_moving_as(const Step& step, const ImageInfo& input, const SourcePtr& output);

/// What a step of the scan made.
struct StepGrid {
  /// Only its grid is used.
  SourcePtr output;
  bool has_fill = false;
};

/// The steps that take an image to where the scan's steps took `scan`. It lands on the result's grid, after
/// any steps of its `own`. Intensities without such steps then take those of the scan that change only
/// values. It is resampled by `method`.
Pipeline following_steps(const SourcePtr& scan, const Pipeline& scan_steps, std::span<const StepGrid> made,
                         Kind kind, const std::optional<Pipeline>& own, const std::string& method = "auto");

}  // namespace voxscope
