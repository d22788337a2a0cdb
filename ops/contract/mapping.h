#pragma once

#include <variant>

#include "core/data/tensor.h"
#include "ops/contract/sampling.h"

namespace voxscope {

/// What becomes of a finite value beyond a floating-point output's range. Integer outputs always round to
/// nearest (ties to even) and saturate, with NaN becoming 0. What saturates is counted in the Counters.
enum class Overflow { saturate, to_infinity };

enum class Arithmetic { copy, float32, float64 };

enum class UpsampleMode { nearest, nearest_exact, linear };

// What the maps of a whole image stand for. The CPU needs only their weights, but a device may have an
// operator for the rule and none for weights in general.
struct SamplingRule {
  std::array<Sampling, 3> samplings;
  const Kernel* kernel = &linear_kernel;
  bool antialias = true;
};
struct UpsampleRule {
  UpsampleMode mode = UpsampleMode::nearest;
  bool align_corners = false;
  /// D, H, W.
  std::vector<double> scales;
  bool backward = false;
};
struct AveragePoolRule {};
struct AntialiasRule {};
using MapRule = std::variant<std::monostate, SamplingRule, UpsampleRule, AveragePoolRule, AntialiasRule>;

/// Applies one AxisMap to each spatial axis of tensors with the five image axes and any strides.
struct MapAxes {
  Tensor input;
  Tensor output;
  AxisMaps maps;
  /// `copy` needs maps that only copy, and one dtype.
  Arithmetic arithmetic = Arithmetic::float32;
  Overflow overflow = Overflow::saturate;
  MapRule rule;
  /// Whether the tensors hold whole volumes, and the maps are all that the rule gives.
  bool whole = false;
};

/// The cheapest arithmetic that loses nothing. Pass the maps of the whole image, never a window's, or the
/// result would depend on the tiling.
Arithmetic arithmetic_for(const AxisMaps& maps, DType input, DType output);

/// Converts between real dtypes. The tensors have one shape and any strides.
struct Cast {
  Tensor input;
  Tensor output;
  Overflow overflow = Overflow::saturate;
};

void validate(const MapAxes& call);
void validate(const Cast& call);

}  // namespace voxscope
