#pragma once

// What core/data/context.cpp uses of oneTBB, on one thread. It stands in for that library in the cross build.
// NOLINTBEGIN(readability-identifier-naming)
namespace tbb {

struct task_arena {
  explicit task_arena(int /*threads*/) {}
  static void execute(const auto& work) { work(); }
};

namespace this_task_arena {
inline int max_concurrency() {
  return 1;
}
void isolate(const auto& work) {
  work();
}
}  // namespace this_task_arena

}  // namespace tbb
// NOLINTEND(readability-identifier-naming)
