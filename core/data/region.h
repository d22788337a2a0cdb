#pragma once

#include <array>
#include <vector>

#include "core/data/dtype.h"

namespace [[gnu::visibility("default")]] voxscope {

/// Extents or strides of a tensor, slowest axis first.
using Shape = std::vector<Index>;

/// A size or a voxel's index, as x, y, z.
using Index3 = std::array<Index, 3>;

/// The half-open range [begin, end) of one axis.
struct Span {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool operator==(const Span&) const = default;
};

/// Every image is a tensor with these axes.
enum ImageAxis : int { frame_axis, channel_axis, z_axis, y_axis, x_axis, image_rank };

/// The tensor axis of x (0), y (1) or z (2).
constexpr int tensor_axis(int xyz) {
  return x_axis - xyz;
}

/// A box of an image, indexed in the whole image, with one Span for each ImageAxis.
using Region = std::array<Span, image_rank>;

Region whole(const Shape& shape);
Shape shape_of(const Region& region);
Index voxel_count(const Region& region);

/// `inner`, indexed from the corner of `outer`.
Region relative_to(const Region& outer, Region inner);

/// Consecutive pieces of `span`, each `step` long but the last.
std::vector<Span> pieces(Span span, Index step);

/// Boxes of at most `max_voxels` that cover `region` in storage order, so that they can be written one after
/// another.
std::vector<Region> slabs(const Region& region, Index max_voxels);

constexpr Index divide_up(Index count, Index step) {
  return (count + step - 1) / step;
}

}  // namespace voxscope
