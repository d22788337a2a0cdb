#include "ops/cpu/windows.h"

#include <algorithm>
#include <utility>

namespace voxscope::cpu {

Region inputs_of(Region outputs, const Shape& window) {
  for (int axis = 0; axis < image_rank; ++axis) outputs[axis].end += window[axis] - 1;
  return outputs;
}

std::vector<Region> window_boxes(const Region& outputs, const Shape& window, Index most_inputs,
                                 Index longest_side) {
  Shape sides = shape_of(outputs);
  for (int axis = 0; axis < image_rank; ++axis)
    sides[axis] = axis < z_axis ? 1 : std::min(sides[axis], longest_side + 1 - window[axis]);
  // A cut costs the inputs that its two sides share, and along x also the length of the rows.
  const auto cheapness = [&](int axis) {
    return static_cast<double>(sides[axis] - 1) /
           (static_cast<double>(window[axis]) + (axis == x_axis ? 4 : -0.99));
  };
  while (voxel_count(inputs_of(whole(sides), window)) > most_inputs && element_count(sides) > 1) {
    Index& side = sides[std::ranges::max({z_axis, y_axis, x_axis}, {}, cheapness)];
    side = side * 7 / 8;
  }

  std::vector<Region> boxes{outputs};
  for (int axis = 0; axis < image_rank; ++axis) {
    const Index size = outputs[axis].size();
    const std::vector<Span> spans = pieces(outputs[axis], divide_up(size, divide_up(size, sides[axis])));
    for (Region box : std::exchange(boxes, {})) {
      for (const Span& span : spans) {
        box[axis] = span;
        boxes.push_back(box);
      }
    }
  }
  return boxes;
}

}  // namespace voxscope::cpu
