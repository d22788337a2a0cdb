#include "ops/cpu/cpu_backend.h"

#include <hwy/targets.h>

#include "ops/cpu/kernels.h"
#include "ops/cpu/rows.h"

namespace voxscope {
namespace {

class CpuBackend : public Backend {
 public:
  const char* name() const override { return "cpu"; }
  std::expected<void, std::string> supports(const Call& /*call*/) const override { return {}; }
  void run(const Call& call, const Context& context) const override {
    std::visit([&](const auto& operation) { cpu::compute(operation, context); }, call);
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

std::string instruction_set() {
  const std::int64_t target = cpu::vector_unit().target;
  return target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(target);
}

void for_each_instruction_set(const std::function<void()>& work) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    work();
  }
}

}  // namespace voxscope
