#pragma once

#include <optional>

#include "core/data/source.h"

// A mask is one volume of uint8, with 1 inside and 0 outside.
namespace voxscope {

/// Inside wherever `test` holds for any frame or channel of the image. NaN and padding are outside.
SourcePtr mask_where(const SourcePtr& image, std::function<bool(double value, Index channel)> test);

/// Inside wherever a label map holds a label.
SourcePtr mask_of(const SourcePtr& labels);

/// `image`, with `outside` beyond a mask on its grid. That is one value, or one for each channel.
SourcePtr masked(const SourcePtr& image, const SourcePtr& mask, std::vector<double> outside);

/// For x, y and z, how many voxels of each slice are inside.
using SliceCounts = std::array<std::vector<Index>, 3>;
SliceCounts count_in_slices(const Source& mask, const Context& context);

/// Along x, y and z.
using Box = std::array<Span, 3>;

Box box_of(const Region& region);
/// `region`, with the voxels of `box`.
Region with_box(Region region, const Box& box);
Box grown(Box box, const Index3& margin);
/// Empty along some axis if they share nothing.
Box overlap_of(Box a, const Box& b);
Box box_around(Box a, const Box& b);
Index voxel_count(const Box& box);

/// Absent if the mask is empty.
std::optional<Box> bounding_box(const Source& mask, const Context& context);

/// The voxels of another grid, of `size`, that a box or a mask reaches into. `placement` takes an index to
/// one of that grid. Absent if there are none.
std::optional<Box> covering_box(const Box& box, const Geometry& placement, const Index3& size);
std::optional<Box> covering_box(const Source& mask, const Geometry& placement, const Index3& size,
                                const Context& context);

}  // namespace voxscope
