#pragma once

#include "core/data/geometry.h"
#include "core/data/tensor.h"
#include "ops/contract/axis_map.h"

// Resampling that is not a weighted sum along each axis in turn.
namespace voxscope {

/// Gives each output the value whose taps have the largest summed weight, and the lowest value on a tie, so
/// that ties favour no direction. The tensors have the five image axes, one dtype and any strides.
struct VoteAxes {
  Tensor input;
  Tensor output;
  AxisMaps maps;
};

enum class Interpolation { nearest, linear, cubic, vote };

constexpr bool blends(Interpolation interpolation) {
  return interpolation == Interpolation::linear || interpolation == Interpolation::cubic;
}

/// Samples one small block of a volume at positions on any grid. The tensors are contiguous, of shape (z, y,
/// x). Linear and cubic take float32 or float64 to float64; nearest and vote keep any dtype.
struct SampleAffine {
  Tensor input;
  Tensor output;
  /// The index, in the whole volume, of each tensor's first voxel.
  Index3 input_corner{};
  Index3 output_corner{};
  /// Of the whole input. Its edges are repeated for half a voxel, and `fill` lies beyond.
  Index3 input_size{};
  /// From an index in the whole output to one in the whole input.
  Geometry placement;
  Interpolation interpolation = Interpolation::linear;
  /// The half-width of a vote along each input axis.
  Vec3 vote_radius{1, 1, 1};
  double fill = 0;
  /// For each input axis, whether nearest takes the lower index on a tie.
  std::array<bool, 3> ties_down{};
  /// The types that the image has and that the samples will be stored in. They say how narrow a type a device
  /// may compute in, which the tensors' own do not.
  DType image_dtype = DType::float64;
  DType stored_dtype = DType::float64;
};

/// How far outside the input's edge a position still counts as on it.
constexpr double edge_tolerance = 1e-6;

/// The box of the input, as x, y, z, that a call reads for the outputs from `first` to `last`. Never empty.
std::array<Span, 3> inputs_needed(const SampleAffine& call, const Index3& first, const Index3& last);

void validate(const VoteAxes& call);
void validate(const SampleAffine& call);

}  // namespace voxscope
