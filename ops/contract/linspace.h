#pragma once

#include <optional>

#include "core/data/exact_number.h"
#include "core/data/tensor.h"

namespace [[gnu::visibility("default")]] voxscope {

/// Evenly spaced values that include both ends. An integer output truncates the ends, and then each value.
struct Linspace {
  std::optional<Scalar> start;
  std::optional<Scalar> end;
  Index steps = 0;
  /// Of any shape with `steps` elements, filled in row-major order.
  Tensor out;
};

Shape output_shape(const Linspace& call);
void validate(const Linspace& call);

}  // namespace voxscope
