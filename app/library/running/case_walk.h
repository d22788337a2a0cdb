#pragma once

#include <exception>

#include "app/library/case.h"
#include "core/pipeline/evaluator.h"

namespace voxscope {

/// What is worth keeping of the regions that steps have computed.
inline Index region_cache_bytes(const Context& context) {
  return std::min(context.memory_limit() / 8, Index{256} << 20);
}

/// Turns a case's steps into the steps of each role. A role on the first one's voxels takes the same steps.
/// One on another grid puts its move off, so that every transform and every grid so far become one
/// interpolation.
class CaseWalk {
 public:
  /// Sets a step up on the latest image of a role. It is called once for each of the case's steps, with its
  /// `index`, and switched off if the role does nothing there. A move between two of them has no index.
  using Apply = std::function<Outcome(std::size_t role, const Step& step, std::optional<std::size_t> index)>;

  /// `evaluator` moves the images that steps name by role.
  CaseWalk(const Case& subject, Evaluator& evaluator, const Context& context, Apply apply);

  /// Takes a role through all steps, and the others as far as it needs them. Returns what it left out.
  Notices finish(std::size_t role);

 private:
  struct Track {
    SourcePtr image;
    std::size_t next = 0;
    /// The transforms that it has yet to go through, from the first role's space to its own.
    Transforms moves;
    /// The step that says how it is to be resampled, if that is not the first role's.
    std::optional<Step> resampling;
    /// The grid that the first role was cropped to, if this one has not been yet.
    SourcePtr cut;
    /// What a step that it put off would have filled with.
    Value fill;
    /// By the index of each step that names it: its image and its moves before that step.
    std::map<std::size_t, std::pair<SourcePtr, Transforms>> lent;
    Notices notices;
    std::exception_ptr error;
  };

  /// What a step did to the first role's grid.
  struct Change {
    SourcePtr grid;
    bool has_fill = false;
  };

  void advance(std::size_t role, std::size_t end);
  void take(std::size_t role, std::size_t index);
  Outcome lead(std::size_t index);
  void take_values(std::size_t role, std::size_t index);
  void take_own_resampling(std::size_t role, std::size_t index);
  void follow(std::size_t role, std::size_t index);
  void take_in_step(std::size_t role, std::size_t index);
  void put_off(std::size_t role, std::size_t index);

  Outcome apply(std::size_t role, const Step& step, std::optional<std::size_t> index);
  void skip(std::size_t role, std::size_t index);
  /// The case's step as the role takes it now, with the images that it names.
  Step step_for(std::size_t role, std::size_t index);
  SourcePtr image_for(std::size_t role, std::size_t index, const ImageArgument& named,
                      const Parameter& parameter);

  SourcePtr grid_before(std::size_t index);
  bool is_resampled_from(std::size_t role, std::size_t index) const;
  /// Whether the role has the voxels of `grid`. It then has their order too.
  bool align(std::size_t role, const SourcePtr& grid);
  /// Resamples the role onto `grid`, through all that it has put off.
  void land(std::size_t role, const SourcePtr& grid, std::optional<std::size_t> index = {});
  void add_moves(std::size_t role, const Step& step, const ImageInfo& input, std::size_t index);
  void catch_up_with_cut(std::size_t role);

  const Case& case_;
  Evaluator& evaluator_;
  const Context& context_;
  Apply apply_;
  std::vector<Track> tracks_;
  /// By the index of each step that may change the first role's grid.
  std::map<std::size_t, Change> changes_;
};

}  // namespace voxscope
