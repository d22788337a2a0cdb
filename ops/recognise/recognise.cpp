#include "ops/recognise/recognise.h"

#include "ops/recognise/kind_rules.h"
#include "ops/recognise/whole_labels.h"

namespace voxscope {
namespace {

std::optional<KindGuess> from_description(const ImageInfo& info) {
  if (!info.kind_reason.empty()) return KindGuess{info.kind, info.kind_reason, info.kind_certain};
  if (info.dtype == DType::boolean) return KindGuess{Kind::labels, "its values are true and false"};
  if (info.meaning.components != Components::unrelated)
    return KindGuess{Kind::image, "its channels make vectors or tensors"};
  if (!info.meaning.gradients.empty()) return KindGuess{Kind::image, "it has diffusion gradients"};
  return std::nullopt;
}

}  // namespace

SourcePtr with_kind(SourcePtr image, std::optional<Kind> stated, const Context& context,
                    NearlyWhole nearly_whole) {
  ImageInfo info = image->info();
  const bool is_declared = stated || (!info.kind_reason.empty() && info.kind_certain);
  std::optional<KindGuess> verdict = stated ? KindGuess{*stated, "you said so"} : from_description(info);
  if (!verdict) verdict = judge_glance(info, glance_at(*image, context));
  const bool may_snap = is_floating(info.dtype) && !info.colour;
  if (!verdict || (verdict->kind == Kind::labels && may_snap)) {
    const ValueScan found = scan_values(*image, context);
    const bool is_exact = nearly_whole == NearlyWhole::kept && !stated && info.meaning.value_step == 0;
    const bool whole = is_exact
                           ? found.fractions.furthest == 0
                           : !found.continuous && are_nearly_whole(found.fractions, info.meaning.value_step);
    if (!verdict) {
      verdict = found.continuous ? KindGuess{Kind::image, "its values are not all whole numbers"}
                                 : judge_sample(info, sample_patches(*image, found, context), whole);
    }
    // While the kind is open the values stay, since the answer may be that they are intensities.
    if (verdict->kind == Kind::labels && verdict->certain && may_snap && whole &&
        found.fractions.furthest > 0) {
      image = snapped(image);
      info = image->info();
    }
  }
  stated ? info.state_kind(*stated) : info.set_kind(verdict->kind, verdict->reason, verdict->certain);
  info.kind_declared = is_declared;
  return with_info(std::move(image), std::move(info));
}

}  // namespace voxscope
