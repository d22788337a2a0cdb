#include "ops/cpu/difference_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/difference_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/flat.h"
#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

using Doubles = hn::ScalableTag<double>;

struct Pair {
  hn::Vec<Doubles> result;
  hn::Vec<Doubles> reference;
  hn::Vec<Doubles> gap;
  hn::Mask<Doubles> finite;
};

// Calls `body(offset, lanes, pair)`. One loop for everything would not fit in the registers.
template <class Body>
HWY_INLINE void for_each_pair(const DifferenceRow row, const Body& body) {
  const Doubles d;
  for_each_vector(d, row.count, [&](Index i, auto lanes) HWY_ATTR {
    const auto result = load(d, row.result + i, lanes);
    const auto reference = load(d, row.reference + i, lanes);
    const auto gap = row.gaps != nullptr ? load(d, row.gaps + i, lanes) : hn::Sub(result, reference);
    const auto finite = hn::Lt(hn::Abs(gap), hn::Inf(d));
    body(i, lanes,
         Pair{hn::IfThenElseZero(finite, result), hn::IfThenElseZero(finite, reference),
              hn::IfThenElseZero(finite, gap), finite});
  });
}

void judge(const DifferenceRow row, const DifferenceRule rule, DifferenceSums& sums) {
  const Doubles d;
  auto largest = hn::Zero(d);
  auto total = largest;
  auto mismatches = largest;
  Index finite = 0;
  for_each_pair(row, [&](Index i, auto lanes, const Pair& pair) HWY_ATTR {
    const auto error = hn::Abs(pair.gap);
    const auto allowed =
        hn::Add(hn::Mul(hn::Abs(pair.reference), hn::Set(d, rule.rtol)), hn::Set(d, rule.atol));
    const auto wrong = hn::IfThenElseZero(hn::Gt(error, allowed), hn::Set(d, 1));
    finite += hn::CountTrue(d, only_first(d, lanes, pair.finite));
    largest = hn::Max(largest, error);
    total = hn::Add(total, error);
    mismatches = hn::Add(mismatches, wrong);
    store(hn::Max(load(d, row.column_max + i, lanes), error), d, row.column_max + i, lanes);
    store(hn::Add(load(d, row.column_sum + i, lanes), error), d, row.column_sum + i, lanes);
    store(hn::Add(load(d, row.column_mismatches + i, lanes), wrong), d, row.column_mismatches + i, lanes);
  });
  sums.non_finite = row.count - finite;
  sums.mismatches = static_cast<Index>(hn::ReduceSum(d, mismatches));
  sums.max_abs = hn::ReduceMax(d, largest);
  sums.abs = hn::ReduceSum(d, total);
}

void relate(const DifferenceRow row, const UlpScale ulp, DifferenceSums& sums) {
  const Doubles d;
  const hn::RebindToUnsigned<Doubles> bits;
  auto max_relative = hn::Zero(d);
  auto max_ulp = max_relative;
  auto total_ulp = max_relative;
  Index over_thousandth = 0;
  Index over_five_thousandths = 0;
  for_each_pair(row, [&](Index /*i*/, auto /*lanes*/, const Pair& pair) HWY_ATTR {
    const auto error = hn::Abs(pair.gap);
    const auto size = hn::Abs(pair.reference);
    // 0 / 0 is NaN, which is over no limit.
    const auto relative = hn::Div(error, size);
    over_thousandth += hn::CountTrue(d, hn::Ge(relative, hn::Set(d, 0.001)));
    over_five_thousandths += hn::CountTrue(d, hn::Ge(relative, hn::Set(d, 0.005)));
    max_relative = hn::Max(max_relative, hn::IfThenElseZero(hn::Gt(size, hn::Zero(d)), relative));
    // Negating the exponent of a power of two gives its reciprocal.
    const auto power = hn::And(hn::Clamp(size, hn::Set(d, ulp.low), hn::Set(d, ulp.high)), hn::Inf(d));
    const auto reciprocal = hn::BitCast(d, hn::Sub(hn::Set(bits, 2046ULL << 52), hn::BitCast(bits, power)));
    const auto steps = hn::Mul(error, reciprocal);
    max_ulp = hn::Max(max_ulp, steps);
    total_ulp = hn::Add(total_ulp, steps);
  });
  sums.over_thousandth = over_thousandth;
  sums.over_five_thousandths = over_five_thousandths;
  sums.max_relative = hn::ReduceMax(d, max_relative);
  sums.max_ulp = hn::ReduceMax(d, max_ulp) / ulp.epsilon;
  sums.ulp = hn::ReduceSum(d, total_ulp) / ulp.epsilon;
}

void multiply(const DifferenceRow row, DifferenceSums& sums) {
  const Doubles d;
  auto gap = hn::Zero(d);
  auto gap_squares = gap;
  auto result_squares = gap;
  auto reference_squares = gap;
  auto products = gap;
  for_each_pair(row, [&](Index /*i*/, auto /*lanes*/, const Pair& pair) HWY_ATTR {
    gap = hn::Add(gap, pair.gap);
    gap_squares = hn::MulAdd(pair.gap, pair.gap, gap_squares);
    result_squares = hn::MulAdd(pair.result, pair.result, result_squares);
    reference_squares = hn::MulAdd(pair.reference, pair.reference, reference_squares);
    products = hn::MulAdd(pair.result, pair.reference, products);
  });
  sums.gap = hn::ReduceSum(d, gap);
  sums.gap_squares = hn::ReduceSum(d, gap_squares);
  sums.result_squares = hn::ReduceSum(d, result_squares);
  sums.reference_squares = hn::ReduceSum(d, reference_squares);
  sums.products = hn::ReduceSum(d, products);
}

void count_bins(const DifferenceRow row, const DifferenceRule rule, DifferenceBins& bins) {
  constexpr int side = DifferenceBins::value_bins;
  const Doubles d;
  const hn::RebindToUnsigned<Doubles> bits;
  const hn::Rebind<std::int32_t, Doubles> whole;
  const auto bin_of = [&](auto values) HWY_ATTR {
    const auto place = hn::Mul(hn::Sub(values, hn::Set(d, rule.first_value)), hn::Set(d, rule.bins_per_unit));
    return hn::Floor(hn::Clamp(place, hn::Zero(d), hn::Set(d, side - 1)));
  };
  Run<std::int32_t> value_bins;
  Run<std::uint64_t> error_bins;
  for_each_pair(row, [&](Index i, auto lanes, const Pair& pair) HWY_ATTR {
    const auto both = hn::MulAdd(bin_of(pair.reference), hn::Set(d, side), bin_of(pair.result));
    store(hn::DemoteInRangeTo(whole, hn::IfThenElse(pair.finite, both, hn::Set(d, side * side))), whole,
          value_bins.data() + i, lanes);
    store(hn::ShiftRight<52>(hn::BitCast(bits, hn::Abs(pair.gap))), bits, error_bins.data() + i, lanes);
  });
  const auto count = [&](Index i, int copy) {
    ++bins.values[value_bins[i]][copy];
    ++bins.errors[error_bins[i]][copy];
  };
  Index i = 0;
  for (; i + DifferenceBins::copies <= row.count; i += DifferenceBins::copies) {
    HWY_UNROLL(4)
    for (int copy = 0; copy < DifferenceBins::copies; ++copy) count(i + copy, copy);
  }
  for (; i < row.count; ++i) count(i, 0);
}

DifferenceSums differ(const DifferenceRow& row, const DifferenceRule& rule, DifferenceBins& bins) {
  DifferenceSums sums;
  judge(row, rule, sums);
  if (sums.max_abs > 0) relate(row, rule.ulp, sums);
  multiply(row, sums);
  count_bins(row, rule, bins);
  return sums;
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(differ);

DifferenceSums difference_row(const DifferenceRow& row, const DifferenceRule& rule, DifferenceBins& bins) {
  return HWY_DYNAMIC_DISPATCH(differ)(row, rule, bins);
}

}  // namespace voxscope::cpu
#endif
