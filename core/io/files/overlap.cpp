#include "core/io/files/overlap.h"

#include <array>
#include <exception>
#include <utility>

namespace voxscope {

void overlap(Index count, const Context& context, const std::function<Tensor(Index)>& make,
             const std::function<void(Index, const Tensor&)>& take) {
  Tensor next = count > 0 ? make(0) : Tensor();
  for (Index i = 0; i < count; ++i) {
    const Tensor ready = std::exchange(next, {});
    // An error that left one task would cut the other's loops short, and it would go on with half-made data.
    std::array<std::exception_ptr, 2> errors;
    parallel_for(i + 1 < count ? 2 : 1, {.resources = context.resources}, [&](Index task) {
      try {
        if (task == 0) return take(i, ready);
        next = make(i + 1);
      } catch (...) {
        errors[task] = std::current_exception();
      }
    });
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
    context.report(static_cast<double>(i + 1) / static_cast<double>(count));
  }
}

}  // namespace voxscope
