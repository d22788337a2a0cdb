// What the engine asks of a machine, in a browser.

#include <hwy/base.h>

#include <cstdlib>

#include "core/base/platform/process.h"
#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/cpu/kernels.h"

namespace voxscope {

Index platform::machine_memory() {
  return Index{1} << 30;
}

std::shared_ptr<std::byte> platform::allocate(Index count) {
  constexpr Index alignment = 64;
  return {static_cast<std::byte*>(std::aligned_alloc(alignment, (count / alignment + 1) * alignment)),
          std::free};
}

namespace {

template <class Operation, class... Wanted>
constexpr bool is_one_of = (std::is_same_v<Operation, Wanted> || ...);

// The CPU's kernels, without those that no lesson calls.
class PageBackend : public Backend {
 public:
  const char* name() const override { return "cpu"; }
  std::expected<void, std::string> supports(const Call& /*call*/) const override { return {}; }
  void run(const Call& call, const Context& context) const override {
    std::visit(
        [&]<class Operation>(const Operation& operation) {
          if constexpr (is_one_of<Operation, MapAxes, Cast, VoteAxes, SamplePoints, WindowMax, Var>) {
            validate(operation);
            cpu::compute(operation, context);
          } else if constexpr (std::is_same_v<Operation, Kthvalue>) {
            validate(operation);
            cpu::compute(as_kth_over_axes(operation), context);
          } else {
            fail(ErrorCode::bad_argument, "the page was built without this kernel");
          }
        },
        call);
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const PageBackend backend;
  return backend;
}

void execute(const Backend& backend, const Call& call, const Context& context) {
  backend.run(call, context);
}

}  // namespace voxscope

// Highway's only function that is not in its headers.
void hwy::Abort(const char* file, int line, const char* format, ...) {
  voxscope::fail(voxscope::ErrorCode::system, "{}:{}: {}", file, line, format);
}
