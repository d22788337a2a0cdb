#include "ops/cpu/formula_rows.h"

#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/formula_rows.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h, which compiles this file again for each instruction set.
#include <hwy/contrib/math/math-inl.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

// Highway's functions are defined for ordinary arguments only. These add the rest, except the logarithm of 0.
template <class D, class V>
HWY_INLINE V log_of_nonzero(D d, V values) {
  const auto logs = hn::IfThenElse(hn::Lt(values, hn::Inf(d)), hn::Log(d, values), values);
  return hn::IfThenElse(hn::Lt(values, hn::Zero(d)), hn::NaN(d), logs);
}

// Within about one unit in the last place, and without the division that makes Highway's slow.
template <class D, class V>
HWY_INLINE V log_of_normal_float(D d, V values) {
  // A least-squares fit to (log(1 + r) - r) / r², highest power first.
  constexpr float fit[] = {-0.0763751268F, 0.129135445F,  -0.132410169F, 0.141802087F, -0.166091189F,
                           0.200020626F,   -0.250015855F, 0.333333254F,  -0.499999881F};
  const hn::RebindToSigned<D> ints;
  // Each value is 2^exponent x (1 + r), where 1 + r lies between the roots of a half and of two.
  const auto bits = hn::BitCast(ints, values);
  const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, hn::BitCast(ints, hn::Set(d, 0.70710678F))));
  const V r = hn::Sub(hn::BitCast(d, hn::Sub(bits, hn::ShiftLeft<23>(exponent))), hn::Set(d, 1));
  V sum = hn::Set(d, fit[0]);
  HWY_UNROLL(8)
  for (int i = 1; i < 9; ++i) sum = hn::MulAdd(sum, r, hn::Set(d, fit[i]));
  return hn::MulAdd(hn::ConvertTo(d, exponent), hn::Set(d, std::numbers::ln2_v<float>),
                    hn::MulAdd(hn::Mul(r, r), sum, r));
}

// t log t, which is 0 at 0.
template <class D, class V>
HWY_INLINE V times_own_log(D d, V t) {
  const auto in_general = [&]() HWY_ATTR {
    return hn::IfThenZeroElse(hn::Eq(t, hn::Zero(d)), hn::Mul(t, log_of_nonzero(d, t)));
  };
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return in_general();
  } else {
    // Zero gets some finite logarithm there, which is all that it needs.
    const auto is_plain =
        hn::Or(hn::Eq(t, hn::Zero(d)), hn::Ge(t, hn::Set(d, std::numeric_limits<float>::min())));
    const V quick = hn::MulAdd(t, log_of_normal_float(d, t), hn::Zero(d));
    return HWY_LIKELY(hn::AllTrue(d, is_plain)) ? quick : hn::IfThenElse(is_plain, quick, in_general());
  }
}

template <class D, class V>
HWY_INLINE V exp_of_any(D d, V values) {
  const auto overflowing = hn::Set(d, sizeof(hn::TFromD<D>) == 4 ? 89 : 710);
  return hn::IfThenElse(hn::IsNaN(values), values, hn::Exp(d, hn::Min(values, overflowing)));
}

template <class Wide>
HWY_FLATTEN void kl_loss(const Wide* self, const Wide* target, Index count, bool log_target, Wide* loss) {
  const hn::ScalableTag<Wide> d;
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    prefetch(self + i, streaming_distance);
    prefetch(target + i, streaming_distance);
    const auto x = load(d, self + i, lanes);
    const auto t = load(d, target + i, lanes);
    if (log_target) return store(hn::Mul(exp_of_any(d, t), hn::Sub(t, x)), d, loss + i, lanes);
    store(hn::Sub(times_own_log(d, t), hn::Mul(t, x)), d, loss + i, lanes);
  });
}

template <class Wide>
void kl_gradient(const Wide* gradient, const Wide* target, Index count, bool log_target, Wide* product) {
  const hn::ScalableTag<Wide> d;
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    const auto t = load(d, target + i, lanes);
    store(hn::Mul(load(d, gradient + i, lanes), hn::Neg(log_target ? exp_of_any(d, t) : t)), d, product + i,
          lanes);
  });
}

void take_logs(double* row, Index count) {
  const hn::ScalableTag<double> d;
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    const auto values = load(d, row + i, lanes);
    store(hn::IfThenElse(hn::Eq(values, hn::Zero(d)), hn::Neg(hn::Inf(d)), log_of_nonzero(d, values)), d,
          row + i, lanes);
  });
}

template <class Wide>
void ramp(Wide origin, Wide step, Index first, Index count, Wide* row) {
#if HWY_NATIVE_FMA
  // The count is kept in double, where it is exact, and rounded afresh for each element.
  const hn::ScalableTag<double> counts_d;
  const hn::Rebind<Wide, decltype(counts_d)> d;
  for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
    const auto n = narrow(d, hn::Iota(counts_d, static_cast<double>(first + i)));
    store(hn::MulAdd(hn::Set(d, step), n, hn::Set(d, origin)), d, row + i, lanes);
  });
#else
  for (Index i = 0; i < count; ++i) row[i] = std::fma(step, static_cast<Wide>(first + i), origin);
#endif
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

template <class Wide>
void kl_loss_row(const Wide* self, const Wide* target, Index count, bool log_target, Wide* loss) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(kl_loss<Wide>)(self, target, count, log_target, loss);
}

template <class Wide>
void kl_gradient_row(const Wide* gradient, const Wide* target, Index count, bool log_target, Wide* product) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(kl_gradient<Wide>)(gradient, target, count, log_target, product);
}

HWY_EXPORT(take_logs);

void log_row(double* row, Index count) {
  HWY_DYNAMIC_DISPATCH(take_logs)(row, count);
}

template <class Wide>
void ramp_row(Wide origin, Wide step, Index first, Index count, Wide* row) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(ramp<Wide>)(origin, step, first, count, row);
}

template void kl_loss_row(const float*, const float*, Index, bool, float*);
template void kl_loss_row(const double*, const double*, Index, bool, double*);
template void kl_gradient_row(const float*, const float*, Index, bool, float*);
template void kl_gradient_row(const double*, const double*, Index, bool, double*);
template void ramp_row(float, float, Index, Index, float*);
template void ramp_row(double, double, Index, Index, double*);

}  // namespace voxscope::cpu
#endif
