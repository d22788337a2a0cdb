#include "ops/cpu/total_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/total_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

template <class T>
RowTotals total_as(const T* row, Index count) {
  const hn::ScalableTag<double> d;
  auto low = hn::Inf(d);
  auto high = hn::Neg(low);
  auto sum = hn::Zero(d);
  Index finite = 0;
  Index nan = 0;
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    const auto values = load_wide(d, row + i, lanes);
    auto counted = hn::FirstN(d, std::min<Index>(count - i, hn::Lanes(d)));
    if constexpr (!hwy::IsInteger<T>()) {
      counted = hn::And(counted, hn::IsFinite(values));
      nan += hn::CountTrue(d, hn::IsNaN(values));
    }
    finite += hn::CountTrue(d, counted);
    low = hn::Min(low, hn::IfThenElse(counted, values, hn::Inf(d)));
    high = hn::Max(high, hn::IfThenElse(counted, values, hn::Neg(hn::Inf(d))));
    sum = hn::Add(sum, hn::IfThenElseZero(counted, values));
  });
  return {hn::ReduceMin(d, low), hn::ReduceMax(d, high), finite, nan, hn::ReduceSum(d, sum)};
}

template <class T>
HWY_FLATTEN RowMass weigh_as(const T* row, Index count, double background,
                             const std::optional<Padding> padding) {
  const hn::ScalableTag<double> d;
  using V = hn::Vec<decltype(d)>;
  const auto step = static_cast<Index>(hn::Lanes(d));
  // Several sums, since one would wait for each addition to finish.
  V masses[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  V moments[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  RowMass found;
  const auto add = [&](int sum, Index i, V index, auto lanes) HWY_ATTR {
    const auto values = load_wide(d, row + i, lanes);
    auto counted = only_first(d, lanes, hn::Not(hn::MaskFalse(d)));
    if constexpr (!hwy::IsInteger<T>()) {
      counted = hn::And(counted, hn::IsFinite(values));
      found.nan += hn::CountTrue(d, hn::IsNaN(values));
    }
    if (padding) {
      const auto padded = hn::And(counted, hn::And(hn::Ge(values, hn::Set(d, padding->low)),
                                                   hn::Le(values, hn::Set(d, padding->high))));
      found.padding += hn::CountTrue(d, padded);
      counted = hn::AndNot(padded, counted);
    }
    const auto distance = hn::IfThenElseZero(counted, hn::AbsDiff(values, hn::Set(d, background)));
    masses[sum] = hn::Add(masses[sum], distance);
    moments[sum] = hn::MulAdd(distance, index, moments[sum]);
  };
  Index i = 0;
  for (V index = hn::Iota(d, 0); i + 4 * step <= count; i += 4 * step) {
    HWY_UNROLL(4)
    for (int sum = 0; sum < 4; ++sum)
      add(sum, i + sum * step, hn::Add(index, hn::Set(d, sum * step)), AllLanes{});
    index = hn::Add(index, hn::Set(d, 4 * step));
  }
  for (; i < count; i += step) add(0, i, hn::Iota(d, i), std::min(step, count - i));
  const auto total = [&](const V* sums) HWY_ATTR {
    return hn::ReduceSum(d, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
  };
  found.mass = total(masses);
  found.moment = total(moments);
  return found;
}

RowTotals total(DType dtype, const std::byte* row, Index count) {
  RowTotals totals;
  visit_lane<double>(dtype,
                     [&]<class T>(T) HWY_ATTR { totals = total_as(reinterpret_cast<const T*>(row), count); });
  return totals;
}

RowMass weigh(DType dtype, const std::byte* row, Index count, double background,
              const std::optional<Padding>& padding) {
  RowMass found;
  visit_lane<double>(dtype, [&]<class T>(T) HWY_ATTR {
    found = weigh_as(reinterpret_cast<const T*>(row), count, background, padding);
  });
  return found;
}

void replace(double* row, Index count, double low, double high, double stand_in) {
  const hn::ScalableTag<double> d;
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    const auto values = load(d, row + i, lanes);
    const auto between = hn::And(hn::Ge(values, hn::Set(d, low)), hn::Le(values, hn::Set(d, high)));
    store(hn::IfThenElse(between, hn::Set(d, stand_in), values), d, row + i, lanes);
  });
}

bool find_non_finite(DType dtype, const std::byte* row, Index count) {
  bool any = false;
  visit_real(dtype, [&]<class T>(T) HWY_ATTR {
    if constexpr (!std::is_integral_v<T>) {
      const hn::ScalableTag<std::conditional_t<sizeof(T) == 8, double, float>> d;
      auto found = hn::MaskFalse(d);
      for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
        const auto values = load_wide(d, reinterpret_cast<const Lane<T>*>(row) + i, lanes);
        found = hn::Or(found, hn::Not(hn::IsFinite(values)));
      });
      any = !hn::AllFalse(d, found);
    }
  });
  return any;
}

template <class T>
void extremes_as(const T* row, Index count, const std::byte* next, bool last, T* best) {
  const hn::ScalableTag<T> d;
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    prefetch(next, i * sizeof(T));
    const auto values = load(d, row + i, lanes);
    const auto so_far = load(d, best + i, lanes);
    auto before = hn::Lt(values, so_far);
    if constexpr (hwy::IsFloat<T>())
      before = hn::Or(before, hn::AndNot(hn::IsNaN(values), hn::IsNaN(so_far)));
    store(last ? hn::IfThenElse(before, so_far, values) : hn::IfThenElse(before, values, so_far), d, best + i,
          lanes);
  });
}

void extremes(DType dtype, const std::byte* row, Index count, const std::byte* next, bool last,
              std::byte* best) {
  visit_real(dtype, [&]<class T>(T) HWY_ATTR {
    if constexpr (std::is_same_v<T, Lane<T>>)
      extremes_as(reinterpret_cast<const T*>(row), count, next, last, reinterpret_cast<T*>(best));
  });
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(total);
HWY_EXPORT(weigh);
HWY_EXPORT(replace);
HWY_EXPORT(find_non_finite);
HWY_EXPORT(extremes);

RowTotals total_row(DType dtype, const std::byte* row, Index count) {
  return HWY_DYNAMIC_DISPATCH(total)(dtype, row, count);
}

RowMass weigh_row(DType dtype, const std::byte* row, Index count, double background,
                  const std::optional<Padding>& padding) {
  return HWY_DYNAMIC_DISPATCH(weigh)(dtype, row, count, background, padding);
}

void replace_between(double* row, Index count, double low, double high, double stand_in) {
  HWY_DYNAMIC_DISPATCH(replace)(row, count, low, high, stand_in);
}

bool row_has_non_finite(DType dtype, const std::byte* row, Index count) {
  return HWY_DYNAMIC_DISPATCH(find_non_finite)(dtype, row, count);
}

void keep_extremes(DType dtype, const std::byte* row, Index count, const std::byte* next, bool last,
                   std::byte* best) {
  HWY_DYNAMIC_DISPATCH(extremes)(dtype, row, count, next, last, best);
}

}  // namespace voxscope::cpu
#endif
