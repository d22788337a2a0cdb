#include "ops/cpu/pick_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/pick_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

template <class Count>
HWY_INLINE void pick_blocks(const PickPlan& plan, const std::uint8_t* row, Count loaded,
                            std::uint8_t* picked) {
  const hn::Full128<std::uint8_t> d;
  const PickPlan::Shuffle* shuffle = plan.shuffles.data();
  const Index per_block = plan.shuffles_per_block;
  for_each_vector(d, plan.output_bytes, [&](Index i, auto lanes) HWY_ATTR {
    auto block = hn::Zero(d);
    for (Index n = 0; n < per_block; ++n, ++shuffle) {
      const auto bytes = load(d, row + shuffle->offset, loaded);
      block = hn::Or(block, hn::TableLookupBytesOr0(bytes, hn::LoadU(d, shuffle->sources.data())));
    }
    store(block, d, picked + i, lanes);
  });
}

void pick(const PickPlan& plan, const std::uint8_t* row, std::uint8_t* picked) {
  if (plan.input_bytes < PickPlan::block_bytes) return pick_blocks(plan, row, plan.input_bytes, picked);
  pick_blocks(plan, row, AllLanes{}, picked);
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(pick);

void pick_row(const PickPlan& plan, const std::byte* row, std::byte* picked) {
  HWY_DYNAMIC_DISPATCH(pick)(plan, reinterpret_cast<const std::uint8_t*>(row),
                             reinterpret_cast<std::uint8_t*>(picked));
}

}  // namespace voxscope::cpu
#endif
