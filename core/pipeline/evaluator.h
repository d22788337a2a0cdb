#pragma once

#include <set>

#include "core/pipeline/lru_cache.h"
#include "core/pipeline/pipeline.h"

namespace voxscope {

/// A step that is set up for the CPU, and may be moved.
struct StepToPlace {
  Outcome on_cpu;
  Device device = Device::automatic;
  /// The result of the step before, as that gave it. Null if the step generates its image.
  SourcePtr input;
  /// Sets the step up again, on a stand-in for that input.
  std::function<Outcome(const SourcePtr& stand_in)> set_up_on;
};

/// Moves a step to another device, if it can and should.
using Placer = std::function<Outcome(const StepToPlace& step, const Context& context)>;

/// Turns steps into Sources, of which any region can be read without computing the rest. It remembers steps
/// and regions by their input and settings, so going back to earlier settings costs nothing. Safe to share
/// between threads.
class Evaluator {
 public:
  /// It keeps regions of up to `cache_bytes`, and steps of as much again. Without `place`, it has only the
  /// CPU, and refuses a step that names another device.
  explicit Evaluator(Index cache_bytes = 0, Placer place = {});

  /// Checks a step against its input and sets it up. A step that is switched off passes the input on.
  /// Reading the outcome counts only this step in the context's Counters.
  Outcome apply(const Step& step, const SourcePtr& input, const Context& context = {});

  /// The outcome of every step. An error names the step.
  std::vector<Outcome> run(const Pipeline& pipeline, SourcePtr input, const Context& context = {});

  /// A contiguous region.
  Tensor read(const Source& source, const Region& region, const Context& context = {});

  bool has_cache() const { return caches_; }

  /// Lets go of every step that reads anything but the Sources with these ids and what is made from them.
  void keep_only(std::set<Index> inputs);

 private:
  struct SetUp {
    Outcome outcome;
    /// The ids of the Sources that it reads.
    std::vector<Index> inputs;
  };

  bool caches_;
  Placer place_;
  LruCache<SetUp> steps_;
  std::shared_ptr<LruCache<Tensor>> regions_;
};

}  // namespace voxscope
