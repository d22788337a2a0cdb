#pragma once

#include <atomic>
#include <functional>
#include <stop_token>

#include "core/data/dtype.h"

namespace voxscope {

/// What happened during a computation that its voxels do not show.
struct Tally {
  /// Values that the output type could not hold.
  std::atomic<Index> clipped = 0;
  /// The name of the back end that ran the latest call.
  std::atomic<const char*> device = "cpu";
};

/// How a caller follows and stops a piece of work. The default does neither.
struct Context {
  std::stop_token stop;
  /// Takes the share done, from 0 to 1, on the thread that started the work.
  std::function<void(double)> progress;
  Tally* tally = nullptr;

  /// Throws ErrorCode::cancelled once a stop is requested.
  void check_stop() const;
  void report(double done) const;
  void count_clipped(Index values) const;
  /// For a part of the work, whose progress is not the whole's.
  Context silent() const { return {.stop = stop, .tally = tally}; }
};

/// Calls `task(0)` to `task(count - 1)` on all threads, checking for a stop before each.
void parallel_for(Index count, const Context& context, const std::function<void(Index)>& task);

/// Runs `work` with every parallel_for in it held to exactly `threads` threads.
void with_threads(int threads, const std::function<void()>& work);

/// The threads that a parallel_for would use here.
int thread_count();

}  // namespace voxscope
