#include "app/library/scene/explained.h"

#include <algorithm>

#include "core/data/error.h"
#include "core/data/field_of_view.h"

namespace voxscope {

ExplainedVoxel explain_at(const LayerResult& result, const VoxelQuestion& question, const Vec3& world,
                          const Context& context) {
  ExplainedVoxel found;
  for (std::size_t i = 0; i < result.outcomes.size(); ++i) {
    if (result.outcomes[i].stencil) found.steps.push_back(i);
  }
  if (!result.error.empty()) return {.note = result.error};
  if (found.steps.empty()) return {.note = "add a resample, upsample or pool filter to this layer"};
  found.step = question.step && std::ranges::contains(found.steps, *question.step) ? *question.step
                                                                                   : found.steps.back();

  const Outcome& outcome = result.outcomes[found.step];
  found.input = result.input_of(found.step)->info();
  found.output = outcome.image->info();
  const Display& display = result.layer.display;
  const ExplainedStep step{result.input_of(found.step),
                           outcome.image,
                           outcome.stencil(),
                           std::min(display.frame, found.input.frames - 1),
                           std::min(display.channel, found.input.channels - 1),
                           outcome.motion.value_or(Motion{})};
  const ImageInfo& own = question.backward ? found.input : found.output;
  const Index3 voxel = shown_voxel(own, world);
  try {
    found.explanation = (question.backward ? explain_input : explain_output)(step, voxel, context);
  } catch (const Error& error) {
    context.check_stop();
    found.note = error.what();
  }
  return found;
}

}  // namespace voxscope
