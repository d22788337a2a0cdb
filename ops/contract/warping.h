#pragma once

#include "core/data/geometry.h"
#include "core/data/tensor.h"
#include "ops/contract/axis_map.h"
#include "ops/contract/kernel.h"

// Resampling that is not a weighted sum along each axis in turn.
namespace [[gnu::visibility("default")]] voxscope {

/// Gives each output the value whose taps have the largest summed weight, and the lowest value on a tie, so
/// that ties favour no direction. The tensors have the five image axes, one dtype and any strides.
struct VoteAxes {
  Tensor input;
  Tensor output;
  AxisMaps maps;
  /// If it is above 0, the highest value with at least this weight wins instead, and 0 if there is none.
  double quorum = 0;
};

/// Positions in an input, where voxel i is centred on i: the box of `size` voxels from `corner` through
/// `placement`, in storage order, unless they are listed.
struct Points {
  Index3 corner{};
  Index3 size{};
  Geometry placement;
  /// Float64 of shape (3, points): a row for each of x, y and z.
  Tensor listed;

  Index count() const { return listed ? listed.extent(1) : size[0] * size[1] * size[2]; }
};

/// A position this near to a voxel, or to the middle between two, is on it.
constexpr double voxel_tolerance = 1e-8;

/// How to take a value from anywhere in a volume.
struct PointSampling {
  /// Of at most six taps.
  const Kernel* kernel = &linear_kernel;
  /// Its `weight_polynomials`, if it blends.
  std::span<const double> polynomials;
  /// Of the whole volume. Outside its `bounds_of` lies `fill`.
  Index3 input_size{};
  double fill = 0;
  /// Of a vote, along each axis.
  Vec3 widening{1, 1, 1};
  /// For each axis, whether nearest takes the lower index on a tie.
  std::array<bool, 3> ties_down{};
  /// The types that the image has and that the samples will be stored in. They say how narrow a type a device
  /// may compute in, which the tensors' own do not.
  DType image_dtype = DType::float64;
  DType stored_dtype = DType::float64;

  /// The nearest voxel is the floor of a position plus this, which sends every tie one way.
  double rounding(int axis) const { return 0.5 + (ties_down[axis] ? -voxel_tolerance : voxel_tolerance); }
};

/// Samples a small block of a volume, of shape (z, y, x) and with adjacent elements along x. The block holds
/// every tap that lies in the volume, and its edge stands in for the others. The output has one value for
/// each point: float32 or float64 for a blend, which is worked out in that type, and otherwise the input's
/// dtype.
struct SamplePoints {
  Tensor input;
  /// The index of its first voxel in the whole volume.
  Index3 input_corner{};
  Points points;
  PointSampling how;
  Tensor output;
};

void validate(const VoteAxes& call);
void validate(const SamplePoints& call);

}  // namespace voxscope
