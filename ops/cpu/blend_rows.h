#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "core/data/dtype.h"

// Weighted sums across rows and along one. Each sum runs over its taps in order with one fused multiply-add a
// tap, and where the weights average and every tap holds the same value, that value is the result.
namespace voxscope::cpu {

/// Rows of `dtype` that are `stride` bytes apart, one for each weight.
struct RowStack {
  DType dtype;
  const std::byte* first;
  Index stride;
  std::span<const double> weights;
  bool averages;
  /// The stack wraps round: after `before_wrap` rows it continues at `wrapped`.
  Index before_wrap = INT64_MAX;
  const std::byte* wrapped = nullptr;
  /// How many bytes further on the next stack lies. It is fetched into the cache meanwhile.
  Index ahead = 0;
};

void blend_rows(const RowStack& rows, Index count, float* sums);
void blend_rows(const RowStack& rows, Index count, double* sums);

/// An axis map laid out for vectors: a block is as many neighbouring outputs as a vector has lanes.
template <class Wide>
struct RowPlan {
  using Int = std::conditional_t<sizeof(Wide) == 4, std::int32_t, std::int64_t>;

  Index width = 0;
  Index taps = 0;
  /// Elements from one tap to the next: the number of interleaved channels.
  Index tap_step = 1;
  /// The most elements that the first taps of one block are spread over.
  Index spread = 0;
  bool averages = true;
  std::vector<Index> bases;   ///< [block]: the lowest first tap.
  std::vector<Int> offsets;   ///< [block][lane]: the first tap, from the base.
  std::vector<Wide> weights;  ///< [block][tap][lane], padded with AxisMap::skipped.
};

/// Reads up to `taps * tap_step` elements and two vectors beyond the row.
void filter_row(const RowPlan<float>& plan, const float* row, float* filtered);
void filter_row(const RowPlan<double>& plan, const double* row, double* filtered);

/// Element `column` of each of `rows` rows becomes row `column` of `to`. The strides are in elements.
void transpose(const float* from, Index from_stride, Index rows, Index columns, float* to, Index to_stride);
void transpose(const double* from, Index from_stride, Index rows, Index columns, double* to, Index to_stride);

}  // namespace voxscope::cpu
