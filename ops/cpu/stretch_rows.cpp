#include "ops/cpu/stretch_rows.h"

#include <bit>

#include "ops/cpu/ballot.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/stretch_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

template <class Bits>
Index find_changes(const Bits* row, Index count, std::int32_t* ends) {
  const hn::ScalableTag<Bits> d;
  Index found = 0;
  for_each_vector(d, count - 1, [&](Index i, auto lanes) HWY_ATTR {
    std::uint64_t changes = 0;
    hn::StoreMaskBits(d, hn::Ne(load(d, row + i, lanes), load(d, row + i + 1, lanes)),
                      reinterpret_cast<std::uint8_t*>(&changes));
    for (; changes != 0; changes &= changes - 1)
      ends[found++] = static_cast<std::int32_t>(i + 1 + std::countr_zero(changes));
  });
  ends[found] = static_cast<std::int32_t>(count);
  return found + 1;
}

Index stretches(DType dtype, const std::byte* row, Index count, std::int32_t* ends) {
  Index found = 0;
  visit_bits(dtype, [&]<class Bits>(Bits)
                        HWY_ATTR { found = find_changes(reinterpret_cast<const Bits*>(row), count, ends); });
  return found;
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(stretches);

Index find_stretches(DType dtype, const std::byte* row, Index count, Run<std::int32_t>& ends) {
  return HWY_DYNAMIC_DISPATCH(stretches)(dtype, row, count, ends.data());
}

}  // namespace voxscope::cpu
#endif
