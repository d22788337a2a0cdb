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

/// The order in which the axes point most nearly to the sides of a code such as "RAS". Absent for any other
/// text.
std::optional<AxisOrder> order_towards(const Geometry& geometry, std::string_view code);

/// An image that is one voxel thick along any axis, as a picture with row 0 at the top. If the patient's
/// sides are known, the patient is upright, with the left or the back on the right. Any other image stays as
/// it is.
SourcePtr as_upright_picture(const SourcePtr& image);

}  // namespace voxscope
