#include "ops/contract/sampling.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

constexpr double rounding_error = 1e-8;

double last_index(const Sampling& sampling) {
  return static_cast<double>(sampling.input_size - 1);
}

}  // namespace

double Sampling::position(Index output) const {
  const double exact = first + static_cast<double>(output) * step;
  const double half_step = std::round(2 * exact) / 2;
  return std::abs(exact - half_step) < rounding_error ? half_step : exact;
}

AxisMap nearest_map(const Sampling& sampling) {
  AxisMap map(sampling.input_size);
  for (Index output = 0; output < sampling.output_size; ++output) {
    const double nearest = std::floor(sampling.position(output) + 0.5);
    map.append_copy_of(static_cast<Index>(std::clamp(nearest, 0.0, last_index(sampling))));
  }
  return map;
}

AxisMap linear_map(const Sampling& sampling, bool antialias) {
  const double radius = antialias ? std::max(1.0, sampling.step) : 1;
  const double reach = radius * (1 - rounding_error);
  AxisMap map(sampling.input_size);
  std::vector<double> weights;
  for (Index output = 0; output < sampling.output_size; ++output) {
    const double centre = std::clamp(sampling.position(output), -0.5, last_index(sampling) + 0.5);
    const auto first = static_cast<Index>(std::max(0.0, std::ceil(centre - reach)));
    const auto last = static_cast<Index>(std::min(last_index(sampling), std::floor(centre + reach)));
    weights.clear();
    for (Index input = first; input <= last; ++input) {
      weights.push_back(1 - std::abs(static_cast<double>(input) - centre) / radius);
    }
    const double total = std::ranges::fold_left(weights, 0.0, std::plus{});
    for (double& weight : weights) weight /= total;
    map.append(first, weights);
  }
  return map;
}

}  // namespace voxscope
