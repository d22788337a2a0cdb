#pragma once

#include "app/library/scene/layer_results.h"
#include "core/pipeline/lru_cache.h"

namespace voxscope {

/// One label of a label map, and where to find it.
struct LabelPlace {
  double label = 0;
  /// None if the steps lost it, in which case it lies in the input.
  Index voxels = 0;
  /// One of its own voxels, near its middle.
  Vec3 world{};
};

/// In order of label.
using LabelIndex = std::shared_ptr<const std::vector<LabelPlace>>;

constexpr std::size_t most_listed_labels = 100'000;

/// The labels of a layer's result in the volume on show, with those that its steps lost. Empty if there are
/// too many, or if they are colours.
LabelIndex index_labels(const LayerResult& result, LruCache<LabelIndex>& cache, const Context& context);

}  // namespace voxscope
