#pragma once

// ThreadSanitizer cannot see the locks inside oneTBB and Qt, so it is told where they pass work on: what a
// thread did before `hand_over` is visible to one that then calls `take_over` with the same token. In other
// builds both do nothing.

#if __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#endif

namespace voxscope {

inline void hand_over([[maybe_unused]] const void* token) {
#if __has_feature(thread_sanitizer)
  __tsan_release(const_cast<void*>(token));
#endif
}

inline void take_over([[maybe_unused]] const void* token) {
#if __has_feature(thread_sanitizer)
  __tsan_acquire(const_cast<void*>(token));
#endif
}

/// Hands over on leaving a scope, by a return or an exception.
struct HandOverAtExit {
  const void* token;
  ~HandOverAtExit() { hand_over(token); }
};

struct TakeOverAtExit {
  const void* token;
  ~TakeOverAtExit() { take_over(token); }
};

}  // namespace voxscope
