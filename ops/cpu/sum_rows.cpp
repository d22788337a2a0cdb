#include "ops/cpu/sum_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/sum_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

// Folds `value - centre` into four sums, since one alone would wait for each addition to finish.
template <class Wide, class Fold>
HWY_INLINE double fold_row(const Wide* row, Index count, double centre, const Fold& fold) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  const auto centred = [&](Index i, auto loaded)
                           HWY_ATTR { return hn::Sub(load_wide(d, row + i, loaded), hn::Set(d, centre)); };
  auto first = hn::Zero(d);
  auto second = first;
  auto third = first;
  auto fourth = first;
  Index i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    for (Index line = 0; line < 4 * lanes; line += 64 / sizeof(Wide))
      prefetch(row + i + line, count * sizeof(Wide));
    first = fold(first, centred(i, AllLanes{}));
    second = fold(second, centred(i + lanes, AllLanes{}));
    third = fold(third, centred(i + 2 * lanes, AllLanes{}));
    fourth = fold(fourth, centred(i + 3 * lanes, AllLanes{}));
  }
  for (; i < count; i += lanes) {
    const Index left = std::min(lanes, count - i);
    first = fold(first, hn::IfThenElseZero(hn::FirstN(d, left), centred(i, left)));
  }
  return hn::ReduceSum(d, hn::Add(hn::Add(first, second), hn::Add(third, fourth)));
}

template <class Wide>
double sum_about(const Wide* row, Index count, double centre) {
  return fold_row(row, count, centre, [](auto sum, auto values) HWY_ATTR { return hn::Add(sum, values); });
}

template <class Wide>
Moments measure(const Wide* row, Index count) {
  const double mean = row[0] + sum_about(row, count, row[0]) / static_cast<double>(count);
  return {count, mean, fold_row(row, count, mean, [](auto sum, auto gaps) HWY_ATTR {
            return hn::MulAdd(gaps, gaps, sum);
          })};
}

template <class Wide>
void update(const Wide* row, Index count, const void* next, Index number, double* means, double* squares) {
  const hn::ScalableTag<double> d;
  const auto share = hn::Set(d, 1 / static_cast<double>(number));
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    prefetch(next, i * sizeof(Wide));
    const auto values = load_wide(d, row + i, lanes);
    const auto before = load(d, means + i, lanes);
    const auto gap = hn::Sub(values, before);
    const auto after = hn::MulAdd(gap, share, before);
    store(after, d, means + i, lanes);
    store(hn::MulAdd(gap, hn::Sub(values, after), load(d, squares + i, lanes)), d, squares + i, lanes);
  });
}

Index compact_finite(double* row, Index count, Extremes& extremes) {
  const hn::ScalableTag<double> d;
  auto low = hn::Set(d, extremes.min);
  auto high = hn::Set(d, extremes.max);
  Index kept = 0;
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    const auto values = load(d, row + i, lanes);
    const auto finite = only_first(d, lanes, hn::IsFinite(values));
    low = hn::Min(low, hn::IfThenElse(finite, values, low));
    high = hn::Max(high, hn::IfThenElse(finite, values, high));
    const auto count_here = static_cast<Index>(hn::CountTrue(d, finite));
    if (kept < i || !hn::AllTrue(d, finite)) store(hn::Compress(values, finite), d, row + kept, lanes);
    kept += count_here;
  });
  extremes = {hn::ReduceMin(d, low), hn::ReduceMax(d, high)};
  return kept;
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

template <class Wide>
double sum_row(const Wide* row, Index count) {
  HWY_EXPORT_T(table, sum_about<Wide>);
  return HWY_DYNAMIC_DISPATCH_T(table)(row, count, 0.0);
}

template <class Wide>
Moments row_moments(const Wide* row, Index count) {
  HWY_EXPORT_T(table, measure<Wide>);
  return HWY_DYNAMIC_DISPATCH_T(table)(row, count);
}

template <class Wide>
void update_columns(const Wide* row, Index count, const void* next, Index number, double* means,
                    double* squares) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(update<Wide>)(row, count, next, number, means, squares);
}

HWY_EXPORT(compact_finite);

Index keep_finite(double* row, Index count, Extremes& extremes) {
  return HWY_DYNAMIC_DISPATCH(compact_finite)(row, count, extremes);
}

template double sum_row(const float*, Index);
template double sum_row(const double*, Index);
template Moments row_moments(const float*, Index);
template Moments row_moments(const double*, Index);
template void update_columns(const float*, Index, const void*, Index, double*, double*);
template void update_columns(const double*, Index, const void*, Index, double*, double*);

}  // namespace voxscope::cpu
#endif
