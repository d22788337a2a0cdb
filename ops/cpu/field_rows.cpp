#include "ops/cpu/field_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/field_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

HWY_FLATTEN float jacobians(const std::array<FieldNeighbours, 3>& axes, float scale, Index count,
                            float* HWY_RESTRICT determinants) {
  const hn::ScalableTag<float> d;
  auto lowest = hn::Inf(d);
  auto finite = hn::Not(hn::MaskFalse(d));
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    hn::Vec<decltype(d)> matrix[3][3];
    HWY_UNROLL(9)
    for (int entry = 0; entry < 9; ++entry) {
      const FieldNeighbours& axis = axes[entry / 3];
      const int component = entry % 3;
      matrix[entry / 3][component] = hn::MulAdd(
          hn::Sub(load(d, axis.after[component] + i, lanes), load(d, axis.before[component] + i, lanes)),
          hn::Set(d, axis.inverse_distance), hn::Set(d, axis.step[component]));
    }
    const auto term = [&](int a, int b, int c) HWY_ATTR {
      return hn::Mul(matrix[0][a],
                     hn::MulSub(matrix[1][b], matrix[2][c], hn::Mul(matrix[1][c], matrix[2][b])));
    };
    const auto determinant =
        hn::Mul(hn::Set(d, scale), hn::Add(term(0, 1, 2), hn::Add(term(1, 2, 0), term(2, 0, 1))));
    store(determinant, d, determinants + i, lanes);
    finite = hn::And(finite, hn::IsFinite(determinant));
    lowest = hn::IfThenElse(only_first(d, lanes, hn::Lt(determinant, lowest)), determinant, lowest);
  });
  return hn::AllTrue(d, finite) ? hn::ReduceMin(d, lowest) : std::numeric_limits<float>::quiet_NaN();
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(jacobians);

float jacobian_row(const std::array<FieldNeighbours, 3>& axes, float scale, Index count,
                   float* determinants) {
  return HWY_DYNAMIC_DISPATCH(jacobians)(axes, scale, count, determinants);
}

}  // namespace voxscope::cpu
#endif
