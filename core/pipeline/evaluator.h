#pragma once

#include "core/data/memory.h"
#include "core/pipeline/lru_cache.h"
#include "core/pipeline/pipeline.h"

namespace voxscope {

/// Turns steps into Sources, and reads them in slabs through a cache. The keys are made from the input and
/// the settings, so nothing is ever invalidated, and going back to earlier settings is a cache hit. Safe to
/// share between threads.
class Evaluator {
 public:
  explicit Evaluator(Index cache_bytes = 0) : regions_(cache_bytes) {}

  /// Checks a step against its input and sets it up. A step that is switched off passes the input on.
  /// Reading the outcome counts only this step in a Tally.
  Outcome apply(const Step& step, const SourcePtr& input, const Context& context = {});

  /// The outcome of every step. An error names the step.
  std::vector<Outcome> run(const Pipeline& pipeline, SourcePtr input, const Context& context = {});

  /// A contiguous region, computed a slab at a time so that no earlier step is ever held whole.
  Tensor read(const Source& source, const Region& region, const Context& context = {});

 private:
  static constexpr Index most_outcomes = 64;

  LruCache<Outcome> outcomes_{most_outcomes};
  /// What a device has computed is held whole, so these are counted in bytes.
  Index placed_bytes_ = memory_limit() / 4;
  LruCache<Outcome> placed_{placed_bytes_};
  LruCache<Tensor> regions_;
};

}  // namespace voxscope
