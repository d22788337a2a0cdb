#pragma once

#include <memory>
#include <span>
#include <vector>

#include "app/library/scene.h"
#include "widgets/scene/view_plane.h"

namespace voxscope {

/// What a view shows of its plane.
struct Viewport {
  QRectF area;
  double mm_per_pixel = 1;

  bool operator==(const Viewport&) const = default;
};

/// Which cells to read, decided without touching a voxel.
struct SlicePlan {
  /// Of the source for voxels, and of `pixel_grid` otherwise.
  Region region;
  /// The voxel axis that the plane crosses.
  int across = 2;
  std::optional<ImageInfo> pixel_grid;
  /// The same for plans that give the same cells of one source.
  std::string key;
};

/// Absent if the plane misses the image. An image that is one slice thick is always shown.
std::optional<SlicePlan> plan_slice(const ImageInfo& info, const Display& display, const ViewPlane& plane,
                                    const Vec3& cursor, const Viewport& viewport);

Slice read_slice(const SourcePtr& source, const SlicePlan& plan, Evaluator& evaluator,
                 const Context& context);

/// Whether the layers of overlapping segments are all drawn, as outlines around the one that is chosen.
bool outlines_layers(const ImageInfo& info);

}  // namespace voxscope
