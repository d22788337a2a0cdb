#include "ops/contract/backend.h"

#include "core/data/error.h"

namespace voxscope {

void execute(const Backend& backend, const Call& call, const Context& context) {
  std::visit([](const auto& operation) { validate(operation); }, call);
  if (const auto supported = backend.supports(call); !supported) {
    fail(ErrorCode::bad_argument, "the {} back end cannot run this: {}", backend.name(), supported.error());
  }
  backend.run(call, context);
  if (context.counters != nullptr) context.counters->device = backend.name();
}

}  // namespace voxscope
