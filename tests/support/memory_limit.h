#pragma once

#include "core/data/memory.h"

namespace voxscope::testing {

/// While it lives, no image has room to stay in memory.
class TinyMemory {
 public:
  TinyMemory() { set_memory_limit(1); }
  ~TinyMemory() { set_memory_limit(usual_); }
  TinyMemory(const TinyMemory&) = delete;
  TinyMemory& operator=(const TinyMemory&) = delete;

 private:
  Index usual_ = memory_limit();
};

}  // namespace voxscope::testing
