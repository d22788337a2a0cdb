#pragma once

#include <optional>

#include "core/data/source.h"

// The same voxels can be stored with their axes in any order and direction.
namespace voxscope {

struct AxisOrder {
  /// For each of the new x, y and z, the old axis that it is, and whether it runs the other way.
  std::array<int, 3> axes{0, 1, 2};
  std::array<bool, 3> mirrored{};

  bool operator==(const AxisOrder&) const = default;
};

/// The same voxels in the same places.
ImageInfo reordered(ImageInfo info, const AxisOrder& order);
SourcePtr reordered(SourcePtr image, const AxisOrder& order);

/// The order that puts `image` on the grid of `target`, if they have the same voxels.
std::optional<AxisOrder> order_onto(const ImageInfo& image, const ImageInfo& target);

}  // namespace voxscope
