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
RowMass weigh_as(const T* row, Index count, double background, const std::optional<Padding>& padding) {
  const hn::ScalableTag<double> d;
  auto mass = hn::Zero(d);
  auto moment = mass;
  auto index = hn::Iota(d, 0);
  RowMass found;
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    const auto values = load_wide(d, row + i, lanes);
    auto counted = hn::Lt(index, hn::Set(d, count));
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
    mass = hn::Add(mass, distance);
    moment = hn::MulAdd(distance, index, moment);
    index = hn::Add(index, hn::Set(d, hn::Lanes(d)));
  });
  found.mass = hn::ReduceSum(d, mass);
  found.moment = hn::ReduceSum(d, moment);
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

bool find_nan(const float* row, Index count) {
  const hn::ScalableTag<float> d;
  auto found = hn::MaskFalse(d);
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    found = hn::Or(found, hn::IsNaN(load_wide(d, row + i, lanes)));
  });
  return !hn::AllFalse(d, found);
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(total);
HWY_EXPORT(weigh);
HWY_EXPORT(find_nan);

RowTotals total_row(DType dtype, const std::byte* row, Index count) {
  return HWY_DYNAMIC_DISPATCH(total)(dtype, row, count);
}

RowMass weigh_row(DType dtype, const std::byte* row, Index count, double background,
                  const std::optional<Padding>& padding) {
  return HWY_DYNAMIC_DISPATCH(weigh)(dtype, row, count, background, padding);
}

bool row_has_nan(DType dtype, const std::byte* row, Index count) {
  if (dtype != DType::float32) return is_floating(dtype) && total_row(dtype, row, count).nan > 0;
  return HWY_DYNAMIC_DISPATCH(find_nan)(reinterpret_cast<const float*>(row), count);
}

}  // namespace voxscope::cpu
#endif
