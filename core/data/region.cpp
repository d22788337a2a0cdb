#include "core/data/region.h"

#include <algorithm>

namespace voxscope {

Region whole(const Shape& shape) {
  Region region;
  for (int axis = 0; axis < image_rank; ++axis) region[axis] = {0, shape.at(axis)};
  return region;
}

Shape shape_of(const Region& region) {
  Shape shape;
  for (const Span& span : region) shape.push_back(span.size());
  return shape;
}

Index voxel_count(const Region& region) {
  Index count = 1;
  for (const Span& span : region) count *= span.size();
  return count;
}

Region relative_to(const Region& outer, Region inner) {
  for (int axis = 0; axis < image_rank; ++axis) {
    inner[axis] = {inner[axis].begin - outer[axis].begin, inner[axis].end - outer[axis].begin};
  }
  return inner;
}

std::vector<Span> pieces(Span span, Index step) {
  std::vector<Span> spans;
  for (Index begin = span.begin; begin < span.end; begin += step) {
    spans.push_back({begin, std::min(begin + step, span.end)});
  }
  return spans;
}

std::vector<Region> slabs(const Region& region, Index max_voxels) {
  std::vector<Region> boxes{region};
  Index voxels = voxel_count(region);
  for (int axis = 0; axis < image_rank && voxels > max_voxels; ++axis) {
    voxels /= region[axis].size();
    std::vector<Region> thinner;
    for (Region box : boxes) {
      for (const Span& span : pieces(region[axis], std::max<Index>(1, max_voxels / voxels))) {
        box[axis] = span;
        thinner.push_back(box);
      }
    }
    boxes = std::move(thinner);
  }
  return boxes;
}

}  // namespace voxscope
