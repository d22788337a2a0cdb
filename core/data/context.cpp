#include "core/data/context.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/hand_over.h"
#include "core/base/platform/process.h"
#include "core/data/error.h"

namespace voxscope {
namespace {

// Each task follows the loop's start and comes before its end. Nothing orders one task after another.
struct LoopBody {
  const Context& context;
  const std::function<void(Index)>& task;
  char end = 0;

  void operator()(Index i) const {
    take_over(this);
    const HandOverAtExit done{&end};
    context.check_stop();
    task(i);
  }
};

}  // namespace

class Resources {
 public:
  explicit Resources(const Limits& asked) : limits(asked) {
    // oneTBB has no more workers than cores, and prints a warning if it is asked for them.
    if (limits.threads > 1) arena.emplace(std::min(limits.threads, tbb::info::default_concurrency()));
  }

  const Limits limits;
  std::atomic<Index> reserved_bytes = 0;
  std::optional<tbb::task_arena> arena;
};

std::shared_ptr<Resources> make_resources(const Limits& limits) {
  return std::make_shared<Resources>(limits);
}

void Context::check_stop() const {
  if (stop.stop_requested()) fail(ErrorCode::cancelled, "cancelled");
}

void Context::report(double done) const {
  check_stop();
  if (progress) progress(done);
}

void Context::count_clipped(Index values) const {
  if (counters != nullptr) counters->clipped += values;
}

Context Context::silent() const {
  return {stop, {}, counters, resources, backend, passes};
}

Context Context::counting_in(Counters* others) const {
  return {stop, progress, others, resources, backend, passes};
}

Context Context::on(const Backend* other) const {
  return {stop, progress, counters, resources, other, passes};
}

int Context::threads() const {
  return resources && resources->limits.threads > 0 ? resources->limits.threads
                                                    : tbb::this_task_arena::max_concurrency();
}

Index Context::memory_limit() const {
  const Index asked = resources ? resources->limits.memory_bytes : 0;
  return asked > 0 ? std::min(asked, platform::machine_memory()) : platform::machine_memory() / 4 * 3;
}

void Context::require_memory(double bytes, const std::string& what) const {
  if (bytes <= static_cast<double>(std::max(memory_limit(), slab_bytes))) return;
  require_machine_memory(bytes, what);
  fail(ErrorCode::too_large, "{} is too large: it needs {} of memory at once, and the limit is {}; use {}",
       what, byte_count(bytes), byte_count(memory_limit()),
       option("memory", text("{:.0f}M", std::ceil(bytes / 0x1p20))));
}

std::shared_ptr<void> Context::reserve(double bytes) const {
  const Index room = memory_limit() / 2;
  if (bytes > static_cast<double>(room)) return nullptr;
  const std::shared_ptr<Resources> shared = resources ? resources : make_resources({});
  const auto count = static_cast<Index>(bytes);
  const bool fits = (shared->reserved_bytes += count) <= room;
  std::shared_ptr<void> reservation(shared.get(),
                                    [shared, count](void*) { shared->reserved_bytes -= count; });
  return fits ? reservation : nullptr;
}

void require_machine_memory(double bytes, const std::string& what) {
  if (bytes <= static_cast<double>(platform::machine_memory())) return;
  fail(ErrorCode::too_large,
       "{} is too large: it would take {}, and this machine has {} of memory; ask for fewer voxels", what,
       byte_count(bytes), byte_count(platform::machine_memory()));
}

void parallel_for(Index count, const Context& context, const std::function<void(Index)>& task) {
  const LoopBody body{context, task};
  if (count == 1 || context.threads() == 1) {
    for (Index i = 0; i < count; ++i) body(i);
    return;
  }
  hand_over(&body);
  const TakeOverAtExit joined{&body.end};
  const auto loop = [&] { tbb::this_task_arena::isolate([&] { tbb::parallel_for(Index{0}, count, body); }); };
  context.resources&& context.resources->arena ? context.resources->arena->execute(loop) : loop();
}

}  // namespace voxscope
