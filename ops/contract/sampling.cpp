#include "ops/contract/sampling.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

constexpr double rounding_error = 1e-8;

double last_index(const Sampling& sampling) {
  return static_cast<double>(sampling.input_size - 1);
}

double radius_for(const Sampling& sampling, bool antialias) {
  return antialias ? std::max(1.0, sampling.step) : 1;
}

void normalise(std::vector<double>& weights) {
  const double total = std::ranges::fold_left(weights, 0.0, std::plus{});
  for (double& weight : weights) weight /= total;
}

double keys_cubic(double distance) {
  const double t = std::abs(distance);
  return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : (t < 2 ? ((-0.5 * t + 2.5) * t - 4) * t + 2 : 0);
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

Index triangle_taps(double position, double radius, Index input_size, std::vector<double>& weights) {
  const auto size = static_cast<double>(input_size);
  const double centre = std::clamp(position, -0.5, size - 0.5);
  const double reach = radius * (1 - rounding_error);
  const auto first = static_cast<Index>(std::max(0.0, std::ceil(centre - reach)));
  const auto last = static_cast<Index>(std::min(size - 1, std::floor(centre + reach)));
  weights.clear();
  for (Index input = first; input <= last; ++input) {
    weights.push_back(1 - std::abs(static_cast<double>(input) - centre) / radius);
  }
  normalise(weights);
  return first;
}

AxisMap linear_map(const Sampling& sampling, bool antialias) {
  AxisMap map(sampling.input_size);
  std::vector<double> weights;
  for (Index output = 0; output < sampling.output_size; ++output) {
    const Index first = triangle_taps(sampling.position(output), radius_for(sampling, antialias),
                                      sampling.input_size, weights);
    map.append(first, weights);
  }
  return map;
}

AxisMap cubic_map(const Sampling& sampling, bool antialias) {
  const double radius = radius_for(sampling, antialias);
  const bool on_voxels =
      sampling.first == std::round(sampling.first) && sampling.step == std::round(sampling.step);
  if (sampling.input_size == 1 || (on_voxels && radius == 1)) return nearest_map(sampling);
  AxisMap map(sampling.input_size);
  const Index last = sampling.input_size - 1;
  for (Index output = 0; output < sampling.output_size; ++output) {
    const double centre = std::clamp(sampling.position(output), -0.5, last_index(sampling) + 0.5);
    const auto low = static_cast<Index>(std::floor(centre - 2 * radius)) + 1;
    const auto high = static_cast<Index>(std::floor(centre + 2 * radius));
    const Index first = std::clamp<Index>(low, 0, last);
    std::vector<double> weights(std::min(high, last) - first + 1);
    for (Index input = radius > 1 ? first : low; input <= (radius > 1 ? std::min(high, last) : high);
         ++input) {
      weights[std::clamp<Index>(input, 0, last) - first] +=
          keys_cubic((static_cast<double>(input) - centre) / radius);
    }
    normalise(weights);
    std::ranges::replace_if(
        weights, [](double weight) { return std::abs(weight) < 1e-12; }, AxisMap::skipped);
    map.append(first, weights);
  }
  return map;
}

}  // namespace voxscope
