// The operators that are special cases of a more general call.

#include "ops/cpu/kernels.h"

namespace voxscope::cpu {

void compute(const Upsample& call, const Context& context) {
  if (call.out.count() > 0) compute(as_map_axes(call), context);
}

void compute(const UpsampleBackward& call, const Context& context) {
  if (call.grad_input.count() > 0) compute(as_map_axes(call), context);
}

void compute(const AdaptiveAvgPool& call, const Context& context) {
  if (call.out.count() > 0) compute(as_map_axes(call), context);
}

void compute(const AdaptiveMaxPool& call, const Context& context) {
  if (call.out.count() > 0) compute(as_window_max(call), context);
}

void compute(const Kthvalue& call, const Context& context) {
  compute(as_kth_over_axes(call), context);
}

}  // namespace voxscope::cpu
