#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/index.h"

namespace [[gnu::visibility("default")]] voxscope {

enum class KernelUse {
  pick,   ///< The value of the nearest voxel.
  blend,  ///< The sum of each value times its weight.
  vote,   ///< The value with the most weight.
  shape,  ///< The label whose signed distances have the greatest weighted sum.
};

/// A method of interpolation. Tables for parallel grids, the rows of a warp and explanations all come from
/// this.
struct Kernel {
  std::string_view name;
  KernelUse use = KernelUse::blend;
  /// In voxels. The weight is zero from here on.
  double radius = 1;
  double (*weight)(double distance) = nullptr;
  /// Of the polynomials that give its weights between two voxels.
  int degree = 1;
  /// A long kernel is also `prefilter` on the voxels and then the short `basis`, which is far less work on a
  /// rotated grid. Null for other kernels.
  const Kernel* prefilter = nullptr;
  const Kernel* basis = nullptr;

  bool blends() const { return use == KernelUse::blend; }
  bool needs_labels() const { return use >= KernelUse::vote; }
  /// Whether it has negative weights, so that a result can leave the input's range.
  bool overshoots() const { return radius > 1; }
};

extern const Kernel nearest_kernel;
extern const Kernel linear_kernel;
/// Keys' cubic with a = -0.5.
extern const Kernel cubic_kernel;
/// The interpolating cubic B-spline, cut off where its weights are below float32's precision.
extern const Kernel bspline_kernel;
/// With three lobes.
extern const Kernel lanczos_kernel;
// With the weights of linear.
extern const Kernel vote_kernel;
extern const Kernel shape_kernel;

/// The weight of Keys' cubic, whose slope at a distance of 1 is `a`.
double keys_cubic(double distance, double a);

std::span<const Kernel* const> all_kernels();
const Kernel& kernel_named(std::string_view name);

/// Fills `weights`, which add up to one, for a sample at `position`, and returns the first input. The edge
/// voxels are repeated outwards. With a `widening` above 1, the kernel is as much wider, and has no weight
/// outside the input.
Index kernel_taps(const Kernel& kernel, double position, double widening, Index input_size,
                  std::vector<double>& weights);

/// For each of the 2 * radius taps in turn, degree + 1 coefficients from the constant up. They give the tap's
/// weight from the fraction of a voxel by which the position is past the middle-left tap.
std::vector<double> weight_polynomials(const Kernel& kernel);

}  // namespace voxscope
