#include "ops/cpu/blend_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/blend_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

HWY_INLINE bool is_skipped(double weight) {
  return hwy::BitCastScalar<std::uint64_t>(weight) == hwy::SignMask<double>();
}

template <class D>
HWY_INLINE hn::Mask<D> is_skipped(D d, hn::Vec<D> weights) {
  const hn::RebindToUnsigned<D> bits;
  return hn::RebindMask(d, hn::Eq(hn::BitCast(bits, weights), hn::BitCast(bits, hn::SignBit(d))));
}

// `differences` has a bit set wherever some tap differed from the first.
template <class D, class V>
HWY_INLINE V first_where_flat(D d, V differences, V first, V sum) {
  const hn::RebindToUnsigned<D> bits;
  return hn::IfThenElse(hn::RebindMask(d, hn::Eq(hn::BitCast(bits, differences), hn::Zero(bits))), first,
                        with_one_nan(sum));
}

// Interpolation without anti-aliasing, the commonest case, with its weights kept in registers.
template <class T, class Wide>
HWY_FLATTEN void blend_two(const RowStack& rows, Index count, Wide* sums) {
  const hn::ScalableTag<Wide> d;
  const auto* lower = reinterpret_cast<const T*>(rows.first);
  const auto* upper =
      reinterpret_cast<const T*>(rows.before_wrap == 1 ? rows.wrapped : rows.first + rows.stride);
  const auto lower_weight = hn::Set(d, static_cast<Wide>(rows.weights[0]));
  const auto upper_weight = hn::Set(d, static_cast<Wide>(rows.weights[1]));
  const auto never_flat = hn::Set(d, rows.averages ? 0 : 1);
  const Index ahead = rows.ahead;
  const auto blend_vector = [&](Index i, auto lanes) HWY_ATTR {
    const auto a = load_wide(d, lower + i, lanes);
    const auto b = load_wide(d, upper + i, lanes);
    const auto sum = hn::MulAdd(upper_weight, b, hn::Mul(lower_weight, a));
    store(first_where_flat(d, hn::Or(never_flat, hn::Xor(a, b)), a, sum), d, sums + i, lanes);
  };
  const auto blend_pair = [&](Index i) HWY_ATTR {
    prefetch(lower + i, ahead);
    prefetch(upper + i, ahead);
    blend_vector(i, AllLanes{});
    blend_vector(i + hn::Lanes(d), AllLanes{});
  };
  for_each_block<2>(d, count, blend_pair, blend_vector);
}

// Sums `Vectors` neighbouring vectors at once, which share the work of finding each tap and its weight.
template <int Vectors, class T, class Wide, class Count>
HWY_INLINE void blend_block(const RowStack& rows, Index offset, Count lanes, Wide* sums) {
  const hn::ScalableTag<Wide> d;
  const auto step = static_cast<Index>(hn::Lanes(d));
  const auto load_from = [&](const std::byte* row, int i) HWY_ATTR {
    const T* from = reinterpret_cast<const T*>(row) + offset + i * step;
    if (i * hn::MaxLanes(d) * sizeof(T) % 64 == 0) prefetch(from, rows.ahead);
    return load_wide(d, from, lanes);
  };
  hn::Vec<decltype(d)> first[Vectors];
  hn::Vec<decltype(d)> sum[Vectors];
  hn::Vec<decltype(d)> differences[Vectors];
  const std::byte* row = rows.first;
  HWY_UNROLL(4)
  for (int i = 0; i < Vectors; ++i) {
    first[i] = load_from(row, i);
    sum[i] = hn::Mul(hn::Set(d, static_cast<Wide>(rows.weights[0])), first[i]);
    differences[i] = hn::Set(d, rows.averages ? 0 : 1);
  }
  for (Index tap = 1; tap < std::ssize(rows.weights); ++tap) {
    row = tap == rows.before_wrap ? rows.wrapped : row + rows.stride;
    if (is_skipped(rows.weights[tap])) continue;
    const auto weight = hn::Set(d, static_cast<Wide>(rows.weights[tap]));
    HWY_UNROLL(4)
    for (int i = 0; i < Vectors; ++i) {
      const auto values = load_from(row, i);
      sum[i] = hn::MulAdd(weight, values, sum[i]);
      differences[i] = hn::Or(differences[i], hn::Xor(values, first[i]));
    }
  }
  HWY_UNROLL(4)
  for (int i = 0; i < Vectors; ++i)
    store(first_where_flat(d, differences[i], first[i], sum[i]), d, sums + offset + i * step, lanes);
}

template <class T, class Wide>
HWY_FLATTEN void blend_many(const RowStack rows, Index count, Wide* sums) {
  for_each_block<4>(
      hn::ScalableTag<Wide>{}, count, [&](Index i) HWY_ATTR { blend_block<4, T>(rows, i, AllLanes{}, sums); },
      [&](Index i, Index lanes) HWY_ATTR { blend_block<1, T>(rows, i, lanes, sums); });
}

template <class Wide>
void blend(const RowStack& rows, Index count, Wide* sums) {
  if (!rows.weights.empty() && is_skipped(rows.weights.front())) {
    RowStack rest = rows;
    rest.first = --rest.before_wrap == 0 ? rows.wrapped : rows.first + rows.stride;
    rest.weights = rows.weights.subspan(1);
    rest.averages = false;  // As in filter_with, which must give the same bits.
    return blend(rest, count, sums);
  }
  if (rows.weights.empty()) return hwy::ZeroBytes(sums, count * sizeof(Wide));
  visit_lane<Wide>(rows.dtype, [&]<class T>(T) HWY_ATTR {
    return rows.weights.size() == 2 && !is_skipped(rows.weights[1]) ? blend_two<T>(rows, count, sums)
                                                                    : blend_many<T>(rows, count, sums);
  });
}

// `fetch(from, offsets)` gives from[offsets[lane]] in each lane.
template <class Wide, class Taps, class Fetch>
HWY_INLINE void filter_with(const RowPlan<Wide>& plan, Taps taps, const Wide* row, Wide* filtered,
                            const Fetch& fetch) {
  const hn::ScalableTag<Wide> d;
  const hn::RebindToSigned<decltype(d)> ints;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const Index tap_step = plan.tap_step;
  const auto never_flat = hn::Set(d, plan.averages ? 0 : 1);
  const auto nothing = hn::Set(d, plan.averages ? Wide{-0.0} : 0);  // Adding -0 changes no bit.
  const auto* block_offsets = plan.offsets.data();
  const Wide* weights = plan.weights.data();
  const Index* bases = plan.bases.data();
  for_each_vector(d, plan.width, [&](Index i, auto stored) HWY_ATTR {
    const Index base = *bases++;
    prefetch(row + base, streaming_distance);
    const auto offsets = hn::LoadU(ints, block_offsets);
    const auto first = fetch(row + base, offsets);
    const auto first_weight = hn::LoadU(d, weights);
    const auto first_skipped = is_skipped(d, first_weight);
    auto sum = hn::IfThenElse(first_skipped, nothing, hn::Mul(first_weight, first));
    auto differences = hn::Or(never_flat, hn::VecFromMask(d, first_skipped));
    for (Index tap = 1; tap < taps; ++tap) {
      const auto weight = hn::LoadU(d, weights + tap * lanes);
      const auto skipped = is_skipped(d, weight);
      const auto values = fetch(row + base + tap * tap_step, offsets);
      sum = hn::IfThenElse(skipped, sum, hn::MulAdd(weight, values, sum));
      differences = hn::Or(differences, hn::IfThenZeroElse(skipped, hn::Xor(values, first)));
    }
    store(first_where_flat(d, differences, first, sum), d, filtered + i, stored);
    block_offsets += lanes;
    weights += taps * lanes;
  });
}

// A lookup in one or two registers is several times faster than a gather, and serves up to a halving.
template <class Wide, class Taps>
void filter_taps(const RowPlan<Wide>& plan, Taps taps, const Wide* row, Wide* filtered) {
  const hn::ScalableTag<Wide> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  if (plan.spread <= lanes) {
    filter_with(plan, taps, row, filtered, [=](const Wide* from, auto offsets) HWY_ATTR {
      return hn::TableLookupLanes(hn::LoadU(d, from), hn::IndicesFromVec(d, offsets));
    });
  } else if (plan.spread <= 2 * lanes) {
    filter_with(plan, taps, row, filtered, [=](const Wide* from, auto offsets) HWY_ATTR {
      return hn::TwoTablesLookupLanes(d, hn::LoadU(d, from), hn::LoadU(d, from + lanes),
                                      hn::IndicesFromVec(d, offsets));
    });
  } else {
    filter_with(plan, taps, row, filtered,
                [=](const Wide* from, auto offsets) HWY_ATTR { return hn::GatherIndex(d, from, offsets); });
  }
}

// Two taps are the commonest case, and as a constant they let the compiler drop the inner loop.
template <class Wide>
HWY_FLATTEN void filter(const RowPlan<Wide>& plan, const Wide* row, Wide* filtered) {
  if (plan.taps == 2) return filter_taps(plan, std::integral_constant<Index, 2>{}, row, filtered);
  filter_taps(plan, plan.taps, row, filtered);
}

// As many rows as a short vector has lanes.
template <class Wide>
HWY_INLINE void transpose_square(const Wide* from, Index from_stride, Wide* to, Index to_stride) {
  const hn::Full128<Wide> d;
  const auto row = [&](int i) HWY_ATTR { return hn::LoadU(d, from + i * from_stride); };
  if constexpr (sizeof(Wide) == 8) {
    hn::StoreU(hn::InterleaveLower(d, row(0), row(1)), d, to);
    hn::StoreU(hn::InterleaveUpper(d, row(0), row(1)), d, to + to_stride);
  } else {
    const auto low_even = hn::InterleaveLower(d, row(0), row(2));
    const auto low_odd = hn::InterleaveLower(d, row(1), row(3));
    const auto high_even = hn::InterleaveUpper(d, row(0), row(2));
    const auto high_odd = hn::InterleaveUpper(d, row(1), row(3));
    hn::StoreU(hn::InterleaveLower(d, low_even, low_odd), d, to);
    hn::StoreU(hn::InterleaveUpper(d, low_even, low_odd), d, to + to_stride);
    hn::StoreU(hn::InterleaveLower(d, high_even, high_odd), d, to + 2 * to_stride);
    hn::StoreU(hn::InterleaveUpper(d, high_even, high_odd), d, to + 3 * to_stride);
  }
}

template <class Wide>
HWY_FLATTEN void transpose_all(const Wide* from, Index from_stride, Index rows, Index columns, Wide* to,
                               Index to_stride) {
  constexpr Index side = 16 / sizeof(Wide);
  if (rows < side || columns < side) {
    for (Index i = 0; i < rows * columns; ++i)
      to[i % columns * to_stride + i / columns] = from[i / columns * from_stride + i % columns];
    return;
  }
  // The last square of each way may overlap the one before.
  for (Index y = 0; y < rows; y += side) {
    const Index top = std::min(y, rows - side);
    for (Index x = 0; x < columns; x += side) {
      const Index left = std::min(x, columns - side);
      transpose_square(from + top * from_stride + left, from_stride, to + left * to_stride + top, to_stride);
    }
  }
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

void blend_rows(const RowStack& rows, Index count, float* sums) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(blend<float>)(rows, count, sums);
}

void blend_rows(const RowStack& rows, Index count, double* sums) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(blend<double>)(rows, count, sums);
}

void filter_row(const RowPlan<float>& plan, const float* row, float* filtered) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(filter<float>)(plan, row, filtered);
}

void filter_row(const RowPlan<double>& plan, const double* row, double* filtered) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(filter<double>)(plan, row, filtered);
}

void transpose(const float* from, Index from_stride, Index rows, Index columns, float* to, Index to_stride) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(transpose_all<float>)(from, from_stride, rows, columns, to, to_stride);
}

void transpose(const double* from, Index from_stride, Index rows, Index columns, double* to,
               Index to_stride) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(transpose_all<double>)(from, from_stride, rows, columns, to, to_stride);
}

}  // namespace voxscope::cpu
#endif
