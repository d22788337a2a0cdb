#include <algorithm>
#include <cmath>

#include "core/data/image.h"
#include "ops/cpu/affine_rows.h"
#include "ops/cpu/kernels.h"

namespace voxscope::cpu {
namespace {

// The margin is far wider than any rounding of the position.
bool is_interior(const SampleLine& line, Index sample) {
  for (int axis = 0; axis < 3; ++axis) {
    const double size = line.volume_size[axis];
    const double position = line.start[axis] + static_cast<double>(line.first + sample) * line.step[axis];
    const double reach = axis > 0 && size == 1 ? 0.5 : (size - 1) / 2;
    if (!(std::abs(position - (size - 1) / 2) < reach - 0.001)) return false;
  }
  return true;
}

// Samples that are all between voxels. It need not be the longest such run.
Span interior_of(const SampleLine& line) {
  constexpr Index step = 4;
  Span run{0, line.count};
  while (run.begin < run.end && !is_interior(line, run.begin))
    run.begin = std::min(run.end, run.begin + step);
  while (run.begin < run.end && !is_interior(line, run.end - 1))
    run.end = std::max(run.begin, run.end - step);
  return run;
}

void interpolate(const SampleAffine& call, const SampleLine& line, double* values) {
  const Tensor& block = call.input;
  const bool linear = call.interpolation == Interpolation::linear;
  const Span interior = linear && block.dtype() == DType::float32 ? interior_of(line) : Span{};
  const auto part = [&](Span samples) {
    SampleLine shorter = line;
    shorter.first += samples.begin;
    shorter.count = samples.size();
    return shorter;
  };
  if (interior.size() > 0) interpolate_interior(part(interior), block.data<float>(), values + interior.begin);
  for (const Span& end : {Span{0, interior.begin}, Span{interior.end, line.count}}) {
    if (end.size() > 0)
      interpolate_line(part(end), linear ? 2 : 4, block.dtype(), block.address(), call.fill,
                       values + end.begin);
  }
}

}  // namespace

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
                  .edge_tolerance = edge_tolerance,
                  .ties_down = call.ties_down};
  std::vector<std::int32_t> nearest(width);
  for (Index row = 0; row < call.output.extent(0) * height; ++row) {
    const auto y = static_cast<double>(call.output_corner[1] + row % height);
    const Index z = call.output_corner[2] + row / height;
    const auto& [axes, origin] = call.placement;
    for (int axis = 0; axis < 3; ++axis)
      line.start[axis] = origin[axis] + y * axes[1][axis] + static_cast<double>(z) * axes[2][axis];
    if (call.interpolation != Interpolation::nearest) {
      interpolate(call, line, call.output.data<double>() + row * width);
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
