#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "ops/contract/axis_map.h"
#include "ops/resample/explain.h"

namespace voxscope {

/// What a kernel finds beyond the ends of a row. Voxscope's filters always repeat.
enum class Edge { repeat, mirror, wrap, zero };

/// One way to find a value between samples.
struct Method {
  /// With a `kernel` this is linear, or linear_antialias to widen the kernel on an axis that shrinks.
  Convention convention = Convention::linear;
  /// Samples lie 1 / scale apart, instead of as the two sizes make them.
  bool by_scale = false;
  /// What the values are stored in, before and after.
  DType dtype = DType::float32;
  /// One of resample's, in place of the convention's own.
  const Kernel* kernel = nullptr;
  /// A turn sends each input to the nearest output, instead of asking each output where it comes from.
  bool push = false;

  // In the kernel view.
  Edge edge = Edge::repeat;
  double width = 1;

  // In the picture view.
  /// Levels are taken as sRGB, and the light that they stand for is blended.
  bool in_light = false;
  /// So many slices of a scan are averaged first.
  Index slices = 1;

  bool operator==(const Method&) const = default;
};

constexpr double widest_kernel = 4;
constexpr std::size_t most_methods = 5;

/// What a step does with its methods, which decides those that suit it.
struct MethodUse {
  /// Samples are taken one by one, and not as a grid of another size.
  bool at_points = false;
  bool turns = false;
  bool labels = false;
};

/// A figure leaves out the weights below this, and writes the others to four decimals.
constexpr double faintest_weight = 5e-4;
inline double shown_weight(double weight) {
  return std::round(weight * 1e4) / 1e4;
}

constexpr bool pools(Convention convention) {
  return convention == Convention::avg_pool || convention == Convention::max_pool;
}

/// Every method without its options. The three kinds of linear are one family.
const std::vector<Method>& method_families();
Method family_of(const Method& method);
/// The families that suit a use.
std::vector<Method> offered_methods(const MethodUse& use);
void check_methods(const std::vector<Method>& methods, const MethodUse& use);
/// Replaces each method that does not suit with the nearest that does.
void refit_methods(std::vector<Method>& methods, const MethodUse& use);
const std::vector<DType>& taught_dtypes();
const std::vector<std::string>& edge_names();

/// As a lesson file spells it: "bspline".
std::string name(const Method& method);
/// For the middle of a sentence: "B-spline".
std::string title(const Method& method);

/// Not for pooling, which has none.
const Kernel& kernel_of(const Method& method);
inline bool needs_labels(const Method& method) {
  return method.kernel != nullptr && method.kernel->needs_labels();
}

/// The table of samples anywhere along an axis.
AxisMap point_map(const Method& method, const Sampling& sampling, double widening);
Sampling sampling_of(const Resizing& resizing, int axis);
/// By how much the kernel is stretched for such samples.
double widening_of(const Method& method, const Sampling& sampling);
AxisMaps maps_of(const Method& method, const Resizing& resizing);

/// A tensor of the five image axes through the method's tables: their sum, maximum, vote or shape.
Tensor mapped(const Tensor& given, AxisMaps maps, Combination combination = Combination::sum);
Combination combination_of(const Method& method);

}  // namespace voxscope
