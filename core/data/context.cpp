#include "core/data/context.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "core/data/error.h"
#include "core/data/hand_over.h"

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

void Context::check_stop() const {
  if (stop.stop_requested()) fail(ErrorCode::cancelled, "cancelled");
}

void Context::report(double done) const {
  check_stop();
  if (progress) progress(done);
}

void Context::count_clipped(Index values) const {
  if (tally != nullptr) tally->clipped += values;
}

void parallel_for(Index count, const Context& context, const std::function<void(Index)>& task) {
  const LoopBody body{context, task};
  if (count == 1) return body(0);
  hand_over(&body);
  const TakeOverAtExit joined{&body.end};
  tbb::parallel_for(Index{0}, count, body);
}

void with_threads(int threads, const std::function<void()>& work) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

int thread_count() {
  return tbb::this_task_arena::max_concurrency();
}

}  // namespace voxscope
