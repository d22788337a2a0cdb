#include "ops/contract/axis_map.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

double last_index(const Sampling& sampling) {
  return static_cast<double>(sampling.input_size - 1);
}

}  // namespace

double Sampling::position(Index output) const {
  const double exact = first + static_cast<double>(output) * step;
  const double half_step = std::round(2 * exact) / 2;
  return std::abs(exact - half_step) < uncertainty ? half_step : exact;
}

AxisMap nearest_map(const Sampling& sampling) {
  AxisMap map(sampling.input_size);
  for (Index output = 0; output < sampling.output_size; ++output) {
    const double position = sampling.position(output);
    const double nearest = sampling.ties_down ? std::ceil(position - 0.5) : std::floor(position + 0.5);
    map.append_copy_of(static_cast<Index>(std::clamp(nearest, 0.0, last_index(sampling))));
  }
  return map;
}

AxisMap kernel_map(const Kernel& kernel, const Sampling& sampling, bool antialias) {
  const double widening = antialias ? std::max(1.0, sampling.step) : 1;
  const bool on_voxels =
      sampling.first == std::round(sampling.first) && sampling.step == std::round(sampling.step);
  if (kernel.use == KernelUse::pick || sampling.input_size == 1 || (on_voxels && widening == 1))
    return nearest_map(sampling);
  AxisMap map(sampling.input_size);
  std::vector<double> weights;
  for (Index output = 0; output < sampling.output_size; ++output) {
    const double position = std::clamp(sampling.position(output), -0.5, last_index(sampling) + 0.5);
    const Index first = kernel_taps(kernel, position, widening, sampling.input_size, weights);
    map.append(first, weights);
  }
  return map;
}

}  // namespace voxscope
