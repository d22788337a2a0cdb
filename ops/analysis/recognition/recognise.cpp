#include "ops/analysis/recognition/recognise.h"

#include "ops/analysis/recognition/verdict.h"
#include "ops/analysis/recognition/whole_labels.h"

namespace voxscope {
namespace {

std::optional<Verdict> from_description(const ImageInfo& info) {
  if (!info.kind_reason.empty()) return Verdict{info.kind, info.kind_reason, info.kind_certain};
  if (info.dtype == DType::boolean) return Verdict{Kind::labels, "its values are true and false"};
  if (info.meaning.components != Components::unrelated)
    return Verdict{Kind::image, "its channels make vectors or tensors"};
  if (!info.meaning.gradients.empty()) return Verdict{Kind::image, "it has diffusion gradients"};
  return std::nullopt;
}

}  // namespace

SourcePtr with_kind(SourcePtr image, std::optional<Kind> stated, const Context& context) {
  ImageInfo info = image->info();
  std::optional<Verdict> verdict = stated ? Verdict{*stated, "you said so"} : from_description(info);
  if (!verdict) verdict = judge_glance(info, glance_at(*image, context));
  const bool may_snap = is_floating(info.dtype) && !info.colour;
  if (!verdict || (verdict->kind == Kind::labels && may_snap)) {
    const ValueScan found = scan_values(*image, context);
    const bool whole = !found.continuous && are_nearly_whole(found.fractions, info.meaning.value_step);
    if (!verdict) {
      verdict = found.continuous ? Verdict{Kind::image, "its values are not all whole numbers"}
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
  return described_as(std::move(image), std::move(info));
}

}  // namespace voxscope
