#include "ops/cpu/total_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/total_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

template <class T>
RowTotals total_as(const T* row, Index count, double base) {
  const hn::ScalableTag<double> d;
  auto low = hn::Inf(d);
  auto high = hn::Neg(low);
  auto sum = hn::Zero(d);
  auto moment = sum;
  auto index = hn::Iota(d, 0);
  Index finite = 0;
  Index nan = 0;
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    const auto values = load_wide(d, row + i, lanes);
    auto counted = hn::Lt(index, hn::Set(d, count));
    if constexpr (!hwy::IsInteger<T>()) {
      counted = hn::And(counted, hn::IsFinite(values));
      nan += hn::CountTrue(d, hn::IsNaN(values));
    }
    finite += hn::CountTrue(d, counted);
    low = hn::Min(low, hn::IfThenElse(counted, values, hn::Inf(d)));
    high = hn::Max(high, hn::IfThenElse(counted, values, hn::Neg(hn::Inf(d))));
    const auto above = hn::IfThenElseZero(counted, hn::Sub(values, hn::Set(d, base)));
    sum = hn::Add(sum, above);
    moment = hn::MulAdd(above, index, moment);
    index = hn::Add(index, hn::Set(d, hn::Lanes(d)));
  });
  return {hn::ReduceMin(d, low), hn::ReduceMax(d, high),  finite, nan,
          hn::ReduceSum(d, sum), hn::ReduceSum(d, moment)};
}

RowTotals total(DType dtype, const std::byte* row, Index count, double base) {
  RowTotals totals;
  visit_lane<double>(
      dtype, [&]<class T>(T) HWY_ATTR { totals = total_as(reinterpret_cast<const T*>(row), count, base); });
  return totals;
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(total);

RowTotals total_row(DType dtype, const std::byte* row, Index count, double base) {
  return HWY_DYNAMIC_DISPATCH(total)(dtype, row, count, base);
}

}  // namespace voxscope::cpu
#endif
