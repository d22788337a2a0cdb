#pragma once

#include <cstddef>
#include <cstdint>

#include "core/data/dtype.h"

// Conversions at the edges of a kernel, which works in float or double. Rows need no alignment. A float row
// goes only with dtypes that float holds exactly.
namespace voxscope::cpu {

template <class Wide>
constexpr DType dtype_of = sizeof(Wide) == 4 ? DType::float32 : DType::float64;

struct VectorUnit {
  std::int64_t target;  ///< Highway's bit for it.
  Index bytes;
};

VectorUnit vector_unit();

void widen_row(DType dtype, const std::byte* row, Index count, float* wide);
void widen_row(DType dtype, const std::byte* row, Index count, double* wide);

/// Rounds to nearest and returns how many values saturated. Floating-point outputs saturate only if asked to.
Index narrow_row(const float* wide, Index count, DType dtype, bool saturate_floats, std::byte* row);
Index narrow_row(const double* wide, Index count, DType dtype, bool saturate_floats, std::byte* row);

}  // namespace voxscope::cpu
