#include "core/data/image.h"
#include "ops/cpu/affine_rows.h"
#include "ops/cpu/kernels.h"

namespace voxscope::cpu {

// The blocks are small, so it is their caller that spreads them over the threads.
void compute(const SampleAffine& call, const Context& /*context*/) {
  if (call.interpolation == Interpolation::vote) return vote_voxels(call);
  const Tensor& input = call.input;
  const Index width = call.output.extent(2);
  const Index height = call.output.extent(1);
  SampleLine line{.step = call.placement.axes[0],
                  .first = call.output_corner[0],
                  .count = width,
                  .volume_size = to_vec3(call.input_size),
                  .block_corner = to_vec3(call.input_corner),
                  .block_size = to_vec3({input.extent(2), input.extent(1), input.extent(0)}),
                  .edge_tolerance = edge_tolerance};
  std::vector<std::int32_t> nearest(width);
  for (Index row = 0; row < call.output.extent(0) * height; ++row) {
    const auto y = static_cast<double>(call.output_corner[1] + row % height);
    const Index z = call.output_corner[2] + row / height;
    const auto& [axes, origin] = call.placement;
    for (int axis = 0; axis < 3; ++axis)
      line.start[axis] = origin[axis] + y * axes[1][axis] + static_cast<double>(z) * axes[2][axis];
    if (call.interpolation != Interpolation::nearest) {
      interpolate_line(line, call.interpolation == Interpolation::linear ? 2 : 4, input.dtype(),
                       input.address(), call.fill, call.output.data<double>() + row * width);
      continue;
    }
    locate_nearest(line, nearest.data());
    visit_real(input.dtype(), [&]<class T>(T) {
      const T* from = input.data<T>();
      const auto fill = static_cast<T>(call.fill);
      for (T* to = call.output.data<T>() + row * width; const std::int32_t element : nearest) {
        *to++ = element < 0 ? fill : from[element];
      }
    });
  }
}

}  // namespace voxscope::cpu
