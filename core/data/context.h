#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "core/data/dtype.h"

namespace [[gnu::visibility("default")]] voxscope {

/// What one slab of an image takes. A few of them are part of the program's own needs, whatever the limit.
constexpr Index slab_bytes = Index{16} << 20;

/// What happened during a computation that its voxels do not show.
struct Counters {
  /// Values that the output type could not hold.
  std::atomic<Index> clipped = 0;
  /// The name of the back end that ran the latest call.
  std::atomic<const char*> device = "cpu";
};

/// What some work may use. Zero is the default: three quarters of the machine's memory, and a thread for each
/// core.
struct Limits {
  Index memory_bytes = 0;
  int threads = 0;
};

/// The memory and the threads that some work shares, and all other work leaves alone.
class Resources;
std::shared_ptr<Resources> make_resources(const Limits& limits);

class Backend;

/// How a file's voxels will be read. Call `platform::exit_if_mapped_file_is_cut` before using any but `many`.
enum class Passes {
  many,  ///< For so long that the file could change meanwhile, so they are loaded.
  few,   ///< By one job, at once, so the file may be mapped into memory.
  one,   ///< The same, and each at most once.
};

/// How a caller follows, stops and limits a piece of work. The default does none of these.
struct Context {
  std::stop_token stop;
  /// Takes the share done, from 0 to 1, on the thread that started the work.
  std::function<void(double)> progress;
  Counters* counters = nullptr;
  std::shared_ptr<Resources> resources;
  /// What runs the calls of a filter. Null for the CPU.
  const Backend* backend = nullptr;
  /// Of a file that is being read.
  Passes passes = Passes::many;

  /// Throws ErrorCode::cancelled once a stop is requested.
  void check_stop() const;
  void report(double done) const;
  void count_clipped(Index values) const;
  /// For a part of the work, whose progress is not the whole's.
  Context silent() const;
  /// For work that counts in `others`, or nowhere.
  Context counting_in(Counters* others) const;
  /// For work whose calls go to `other`, or to the CPU.
  Context on(const Backend* other) const;

  int threads() const;
  /// The bytes that images may take.
  Index memory_limit() const;
  /// Refuses `what` unless it fits the limit. `bytes` is a double so that an absurd size cannot overflow.
  void require_memory(double bytes, const std::string& what) const;
  /// Half of the limit is for the images that are kept in memory. This takes some of that until the pointer
  /// is destroyed, and is null if too little is left.
  std::shared_ptr<void> reserve(double bytes) const;
};

/// Refuses `what` unless the machine could hold it, whatever the limit.
void require_machine_memory(double bytes, const std::string& what);

/// Calls `task(0)` to `task(count - 1)` on the context's threads, checking for a stop before each. A thread
/// that waits for them takes no other work, so the caller may hold a lock.
void parallel_for(Index count, const Context& context, const std::function<void(Index)>& task);

}  // namespace voxscope
