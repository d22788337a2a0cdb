#include "ops/cpu/argmax_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/argmax_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

template <class Wide>
HWY_FLATTEN void keep(DType dtype, const std::byte* values, Wide index, Index count, Wide* best,
                      Wide* winners) {
  const hn::ScalableTag<Wide> d;
  visit_lane<Wide>(dtype, [=]<class T>(T) HWY_ATTR {
    for_each_vector(d, count, [=](Index i, auto lanes) HWY_ATTR {
      const auto value = load_wide(d, reinterpret_cast<const T*>(values) + i, lanes);
      const auto so_far = load(d, best + i, lanes);
      const auto wins = hn::AndNot(hn::Le(value, so_far), hn::Eq(value, value));
      store(hn::IfThenElse(wins, value, so_far), d, best + i, lanes);
      store(hn::IfThenElse(wins, hn::Set(d, index), load(d, winners + i, lanes)), d, winners + i, lanes);
    });
  });
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

void keep_larger(DType dtype, const std::byte* values, float index, Index count, float* best,
                 float* winners) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(keep<float>)(dtype, values, index, count, best, winners);
}

void keep_larger(DType dtype, const std::byte* values, double index, Index count, double* best,
                 double* winners) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(keep<double>)(dtype, values, index, count, best, winners);
}

}  // namespace voxscope::cpu
#endif
