#include "ops/cpu/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/convert_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

VectorUnit describe_unit() {
  return {HWY_TARGET, static_cast<Index>(hn::Lanes(hn::ScalableTag<std::uint8_t>{}))};
}

template <class Wide>
HWY_FLATTEN void widen_all(DType dtype, const std::byte* row, Index count, Wide* wide) {
  const hn::ScalableTag<Wide> d;
  visit_lane<Wide>(dtype, [=]<class T>(T) HWY_ATTR {
    for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
      prefetch(row, i * sizeof(T) + streaming_distance);
      store(load_wide(d, reinterpret_cast<const T*>(row) + i, lanes), d, wide + i, lanes);
    });
  });
}

template <class T, class D>
HWY_INLINE hn::Vec<D> saturated(D d, hn::Vec<D> values, Index& clipped) {
  using Wide = hn::TFromD<D>;
  const auto low = hn::Set(d, hwy::ConvertScalarTo<Wide>(hwy::LowestValue<T>()));
  const auto high = hn::Set(d, hwy::ConvertScalarTo<Wide>(hwy::HighestValue<T>()));
  if constexpr (hwy::IsInteger<T>()) {
    const auto rounded = hn::Round(values);
    // The highest 64-bit integers round up to a double that is out of range, and adding 1 leaves that as it
    // is.
    const auto inside = hn::And(hn::Ge(rounded, low), hn::Lt(rounded, hn::Add(high, hn::Set(d, 1))));
    clipped += hn::CountTrue(d, hn::Not(inside));
    return hn::Clamp(hn::IfThenZeroElse(hn::IsNaN(values), rounded), low, high);
  } else {
    const auto beyond = hn::And(hn::Gt(hn::Abs(values), high), hn::IsFinite(values));
    clipped += hn::CountTrue(d, beyond);
    return hn::IfThenElse(beyond, hn::CopySign(high, values), values);
  }
}

// Floats to 8 or 16 bits, four vectors at a time, up to the first that needs saturating. Returns how many.
template <class T>
HWY_FLATTEN Index narrow_while_in_range(const float* wide, Index count, T* row) {
  const hn::ScalableTag<float> d;
  const hn::Repartition<std::conditional_t<sizeof(T) == 2, T, std::int16_t>, decltype(d)> halves_d;
  const hn::Repartition<T, decltype(d)> narrow_d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  Index done = 0;
  for (; done + 4 * lanes <= count; done += 4 * lanes) {
    auto inside = hn::Not(hn::MaskFalse(d));
    const auto rounded = [&](int i) HWY_ATTR {
      const auto values = hn::LoadU(d, wide + done + i * lanes);
      inside = hn::And(inside, hn::And(hn::Ge(values, hn::Set(d, hwy::LowestValue<T>())),
                                       hn::Le(values, hn::Set(d, hwy::HighestValue<T>()))));
      // In range, adding 1.5 * 2^23 leaves the nearest integer in the low bits.
      const auto magic = hn::Set(d, 0x1.8p23F);
      const hn::RebindToSigned<decltype(d)> ints;
      return hn::Sub(hn::BitCast(ints, hn::Add(values, magic)), hn::BitCast(ints, magic));
    };
    const auto lower = hn::OrderedDemote2To(halves_d, rounded(0), rounded(1));
    const auto upper = hn::OrderedDemote2To(halves_d, rounded(2), rounded(3));
    if (!hn::AllTrue(d, inside)) break;
    if constexpr (sizeof(T) == 1) {
      hn::StoreU(hn::OrderedDemote2To(narrow_d, lower, upper), narrow_d, row + done);
    } else {
      hn::StoreU(lower, narrow_d, row + done);
      hn::StoreU(upper, narrow_d, row + done + 2 * lanes);
    }
  }
  return done;
}

template <class Wide>
Index narrow_all(const Wide* wide, Index count, DType dtype, bool saturate_floats, std::byte* row) {
  const hn::ScalableTag<Wide> d;
  Index total = 0;
  visit_lane<Wide>(dtype, [=, &total]<class T>(T) HWY_ATTR {
    const hn::Rebind<T, decltype(d)> narrow_d;
    Index clipped = 0;
    Index done = 0;
    if constexpr (std::is_same_v<Wide, float> && hwy::IsInteger<T>())
      done = narrow_while_in_range(wide, count, reinterpret_cast<T*>(row));
    for_each_vector(d, count - done, [=, &clipped](Index i, auto lanes) HWY_ATTR {
      auto values = load(d, wide + done + i, lanes);
      if (hwy::IsInteger<T>() || saturate_floats) values = saturated<T>(d, values, clipped);
      store(narrow(narrow_d, values), narrow_d, reinterpret_cast<T*>(row) + done + i, lanes);
    });
    total = clipped;
  });
  return total;
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(describe_unit);

VectorUnit vector_unit() {
  return HWY_DYNAMIC_DISPATCH(describe_unit)();
}

void widen_row(DType dtype, const std::byte* row, Index count, float* wide) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(widen_all<float>)(dtype, row, count, wide);
}

void widen_row(DType dtype, const std::byte* row, Index count, double* wide) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(widen_all<double>)(dtype, row, count, wide);
}

Index narrow_row(const float* wide, Index count, DType dtype, bool saturate_floats, std::byte* row) {
  HWY_EXPORT_T(table, narrow_all<float>);
  return HWY_DYNAMIC_DISPATCH_T(table)(wide, count, dtype, saturate_floats, row);
}

Index narrow_row(const double* wide, Index count, DType dtype, bool saturate_floats, std::byte* row) {
  HWY_EXPORT_T(table, narrow_all<double>);
  return HWY_DYNAMIC_DISPATCH_T(table)(wide, count, dtype, saturate_floats, row);
}

}  // namespace voxscope::cpu
#endif
