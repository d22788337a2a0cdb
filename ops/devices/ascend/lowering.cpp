#include "ops/devices/ascend/lowering.h"

#include <algorithm>

#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/self_test.h"

namespace voxscope::ascend {
namespace {

// It is the one type that every resampling operator takes. If it holds every value of the input, a label that
// is only picked comes back unchanged.
void require_float32_holds(DType dtype) {
  if (!holds_exactly(DType::float32, dtype))
    decline(text("the operator computes in float32, which does not hold every {}", name(dtype)));
}

[[noreturn]] void decline_antialiasing() {
  decline("CANN's operators do not anti-alias a volume; without anti-aliasing, they can shrink it");
}

[[noreturn]] void decline_voting() {
  decline("CANN has no operator that votes");
}

void check(const Kernel& kernel) {
  if (kernel.use == KernelUse::vote) decline_voting();
  if (kernel.blends() && &kernel != &linear_kernel)
    decline(text("CANN has no {} interpolation of volumes", kernel.name));
}

void check(const MapAxes& call) {
  if (std::holds_alternative<std::monostate>(call.rule)) decline("CANN has no operator for these weights");
  if (std::holds_alternative<AntialiasRule>(call.rule)) decline_antialiasing();
  if (const auto* rule = std::get_if<SamplingRule>(&call.rule)) {
    check(*rule->kernel);
    const auto shrinks = [](const Sampling& axis) { return axis.step > 1 + 1e-8 && axis.input_size > 1; };
    if (rule->kernel->blends() && rule->antialias && std::ranges::any_of(rule->samplings, shrinks))
      decline_antialiasing();
  }
  require_float32_holds(call.input.dtype());
  require_float32_holds(call.output.dtype());
}

void check(const SamplePoints& call) {
  check(*call.how.kernel);
  require_float32_holds(call.how.image_dtype);
  if (call.how.kernel->blends()) require_float32_holds(call.how.stored_dtype);
}

void check(const VoteAxes& /*call*/) {
  decline_voting();
}

void check(const WindowMax& call) {
  require_float32_holds(call.input.dtype());
}

void require_small_window(const Shape& window) {
  constexpr Index largest = 1 << 14;
  if (element_count(window) > largest)
    decline(text("the operator takes a copy of every window, which may have at most {} voxels", largest));
}

void check(const WindowVar& call) {
  require_small_window(call.window);
}

void check(const WindowKth& call) {
  require_small_window(call.window);
}

void check(const auto& /*call*/) {}

void lower(const Cast& call, const Lowering& on) {
  if (on.npu.holds(call.input) || on.npu.holds(call.output)) return on.convert(call.input, call.output);
  execute(cpu_backend(), call, on.context);
}

}  // namespace

void decline(const std::string& reason) {
  throw Error(ErrorCode::bad_argument, reason);
}

bool only_moves(const Call& call) {
  const auto* mapping = std::get_if<MapAxes>(&call);
  return std::holds_alternative<Cast>(call) ||
         (mapping != nullptr && mapping->arithmetic == Arithmetic::copy &&
          std::holds_alternative<std::monostate>(mapping->rule));
}

void Lowering::run(const Call& call) const {
  context.check_stop();
  if (const auto supported = npu.supports(call); !supported)
    decline(text("the {} back end cannot run this: {}", npu.name(), supported.error()));
  if (checks != nullptr) checks->require(npu, call);
  npu.launch(call, counts);
}

void require_lowering(const Call& call) {
  if (!only_moves(call)) std::visit([](const auto& each) { check(each); }, call);
}

void run_lowered(const Call& call, const Lowering& on) {
  require_lowering(call);
  std::visit(
      [&](const auto& each) {
        if constexpr (requires { lower(each, on); }) {
          if (on.checks != nullptr) on.checks->require(on.npu, call);
          lower(each, on);
        } else {
          on.run(call);
        }
      },
      call);
}

}  // namespace voxscope::ascend
