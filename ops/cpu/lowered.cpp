// The calls that are special cases of another kernel.

#include "ops/cpu/kernels.h"
#include "ops/cpu/windows.h"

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

void compute(const WindowVar& call, const Context& context) {
  window_variance(call.input, call.window, call.correction, call.output, context);
}

void compute(const WindowKth& call, const Context& context) {
  window_kth(call.input, call.window, call.rank, call.values, call.indices, context);
}

}  // namespace voxscope::cpu
