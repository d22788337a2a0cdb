#pragma once

#include "core/data/tensor.h"
#include "ops/contract/axis_map.h"

namespace voxscope {

/// What becomes of a finite value beyond a floating-point output's range. Integer outputs always round to
/// nearest (ties to even) and saturate, with NaN becoming 0. What saturates is counted in the Counters.
enum class Overflow { saturate, to_infinity };

enum class Arithmetic { copy, float32, float64 };

/// Applies one AxisMap to each spatial axis of tensors with the five image axes and any strides.
struct MapAxes {
  Tensor input;
  Tensor output;
  AxisMaps maps;
  /// `copy` needs maps that only copy, and one dtype.
  Arithmetic arithmetic = Arithmetic::float32;
  Overflow overflow = Overflow::saturate;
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
