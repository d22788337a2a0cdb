#include "ops/contract/kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/data/error.h"
#include "ops/contract/axis_map.h"

namespace voxscope {
namespace {

using std::numbers::pi;
using std::numbers::sqrt3;

double triangle(double distance) {
  return std::max(0.0, 1 - std::abs(distance));
}

double catmull_rom(double distance) {
  return keys_cubic(distance, -0.5);
}

double spline_basis(double distance) {
  const double t = std::abs(distance);
  return t < 1 ? 2.0 / 3 - t * t + t * t * t / 2 : std::pow(std::max(0.0, 2 - t), 3) / 6;
}

// Undoes the blur of the basis at whole distances, so that the spline passes through the voxels.
double spline_prefilter(double distance) {
  return sqrt3 * std::pow(sqrt3 - 2, std::round(std::abs(distance)));
}

double cardinal_spline(double distance) {
  double sum = 0;
  for (int tap = -1; tap <= 2; ++tap) {
    const double voxel = std::floor(distance) + tap;
    sum += spline_prefilter(voxel) * spline_basis(distance - voxel);
  }
  return sum;
}

double lanczos(double distance) {
  if (distance == std::round(distance) || std::abs(distance) > 3) return distance == 0 ? 1 : 0;
  return 3 * std::sin(pi * distance) * std::sin(pi * distance / 3) / (pi * pi * distance * distance);
}

constexpr Kernel spline_basis_kernel{.name = "bspline", .radius = 2, .weight = spline_basis, .degree = 3};
constexpr Kernel spline_prefilter_kernel{.radius = 14, .weight = spline_prefilter};

void normalise(std::vector<double>& weights) {
  const double total = std::ranges::fold_left(weights, 0.0, std::plus{});
  for (double& weight : weights) weight /= total;
}

// Without lobes, repeating the edge and leaving it out come to the same, and zeros lie only at the ends.
Index taps_without_lobes(const Kernel& kernel, double position, double widening, Index input_size,
                         std::vector<double>& weights) {
  const double reach = widening * (1 - 1e-8);
  const auto first = static_cast<Index>(std::max(0.0, std::ceil(position - reach)));
  const Index last = std::min(input_size - 1, static_cast<Index>(std::floor(position + reach)));
  weights.clear();
  for (Index input = first; input <= last; ++input)
    weights.push_back(kernel.weight((static_cast<double>(input) - position) / widening));
  normalise(weights);
  return first;
}

// A voxel of no weight is not read, so that NaN in it stays there.
void skip_zeros(std::vector<double>& weights) {
  const auto is_zero = [](double weight) { return std::abs(weight) < 1e-12; };
  const bool sums = std::ssize(weights) - std::ranges::count_if(weights, is_zero) > 1;
  // A sum knows that it is flat by comparing with its first tap, which must then be read.
  std::ranges::replace_if(std::span(weights).subspan(sums ? 1 : 0), is_zero, AxisMap::skipped);
  if (sums && is_zero(weights[0])) weights[0] = 0;
}

// The coefficients of the polynomial through the points, by Newton's divided differences.
std::vector<double> polynomial_through(const std::vector<double>& x, std::vector<double> y) {
  const Index count = std::ssize(x);
  for (Index order = 1; order < count; ++order) {
    for (Index i = count - 1; i >= order; --i) y[i] = (y[i] - y[i - 1]) / (x[i] - x[i - order]);
  }
  for (Index order = count - 2; order >= 0; --order) {
    for (Index i = order; i < count - 1; ++i) y[i] -= x[order] * y[i + 1];
  }
  return y;
}

}  // namespace

constexpr Kernel nearest_kernel{.name = "nearest", .use = KernelUse::pick};
constexpr Kernel linear_kernel{.name = "linear", .weight = triangle};
constexpr Kernel cubic_kernel{.name = "cubic", .radius = 2, .weight = catmull_rom, .degree = 3};
constexpr Kernel bspline_kernel{.name = "bspline",
                                .radius = 14,
                                .weight = cardinal_spline,
                                .prefilter = &spline_prefilter_kernel,
                                .basis = &spline_basis_kernel};
constexpr Kernel lanczos_kernel{.name = "lanczos", .radius = 3, .weight = lanczos, .degree = 13};
constexpr Kernel vote_kernel{.name = "vote", .use = KernelUse::vote, .weight = triangle};
constexpr Kernel shape_kernel{.name = "shape", .use = KernelUse::shape, .weight = triangle};

double keys_cubic(double distance, double a) {
  const double t = std::abs(distance);
  return t < 1 ? ((a + 2) * t - (a + 3)) * t * t + 1
               : (t < 2 ? ((a * t - 5 * a) * t + 8 * a) * t - 4 * a : 0);
}

std::span<const Kernel* const> all_kernels() {
  static constexpr std::array kernels{&nearest_kernel, &linear_kernel, &cubic_kernel, &bspline_kernel,
                                      &lanczos_kernel, &vote_kernel,   &shape_kernel};
  return kernels;
}

const Kernel& kernel_named(std::string_view name) {
  const auto found = std::ranges::find(all_kernels(), name, &Kernel::name);
  if (found == all_kernels().end()) fail(ErrorCode::bad_argument, "there is no method {:?}", name);
  return **found;
}

Index kernel_taps(const Kernel& kernel, double position, double widening, Index input_size,
                  std::vector<double>& weights) {
  if (!kernel.overshoots()) return taps_without_lobes(kernel, position, widening, input_size, weights);
  const Index last = input_size - 1;
  const auto low = static_cast<Index>(std::floor(position - kernel.radius * widening)) + 1;
  const auto high = static_cast<Index>(std::floor(position + kernel.radius * widening));
  const Index first = std::clamp<Index>(low, 0, last);
  weights.assign(std::min(high, last) - first + 1, 0);
  for (Index input = widening > 1 ? first : low; input <= (widening > 1 ? std::min(high, last) : high);
       ++input) {
    weights[std::clamp<Index>(input, 0, last) - first] +=
        kernel.weight((static_cast<double>(input) - position) / widening);
  }
  normalise(weights);
  skip_zeros(weights);
  return first;
}

std::vector<double> weight_polynomials(const Kernel& kernel) {
  const auto taps = static_cast<int>(2 * kernel.radius);
  // Chebyshev's points, which start at 0, so that the weights on a voxel are exact.
  std::vector<double> fractions;
  std::vector<std::vector<double>> samples(taps);
  for (int i = 0; i <= kernel.degree; ++i) {
    const double fraction = fractions.emplace_back((1 - std::cos(pi * i / kernel.degree)) / 2);
    std::vector<double> weights(taps);
    for (int tap = 0; tap < taps; ++tap) weights[tap] = kernel.weight(tap + 1 - kernel.radius - fraction);
    normalise(weights);
    for (int tap = 0; tap < taps; ++tap) samples[tap].push_back(weights[tap]);
  }
  std::vector<double> coefficients;
  for (const std::vector<double>& weights : samples)
    coefficients.append_range(polynomial_through(fractions, weights));
  return coefficients;
}

}  // namespace voxscope
