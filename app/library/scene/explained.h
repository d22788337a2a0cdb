#pragma once

#include "app/library/scene/layer_results.h"
#include "ops/resample/explain.h"

namespace voxscope {

/// Asks about the selected layer's voxel at the crosshair.
struct VoxelQuestion {
  /// Of an input voxel: where does it go?
  bool backward = false;
  /// The last step that can answer, if absent or if this one cannot.
  std::optional<std::size_t> step;
};

struct ExplainedVoxel {
  /// The steps that can answer, and the one that did.
  std::vector<std::size_t> steps;
  std::size_t step = 0;
  /// Of that step's two images.
  ImageInfo input;
  ImageInfo output;
  /// Absent if there is a `note` that says why.
  std::optional<Explanation> explanation;
  std::string note;

  /// The image that the voxel is in, and the one that its taps are in.
  const ImageInfo& own() const { return explanation->backward ? input : output; }
  const ImageInfo& other() const { return explanation->backward ? output : input; }
};

ExplainedVoxel explain_at(const LayerResult& result, const VoxelQuestion& question, const Vec3& world,
                          const Context& context);

}  // namespace voxscope
