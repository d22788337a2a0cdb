#include <algorithm>

#include "ops/sources/channels.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

template <class T>
void keep_some(std::vector<T>& all, const Shape& kept) {
  if (all.size() > 1)
    all = {std::from_range, kept | std::views::transform([&](Index i) { return all.at(i); })};
}

void keep_frames(ImageInfo& info, const Shape& kept) {
  keep_some(info.meaning.gradients, kept);
  const Shape steps(std::from_range,
                    kept | std::views::pairwise_transform([](Index a, Index b) { return b - a; }));
  const bool is_even =
      !steps.empty() && steps[0] > 0 && std::ranges::count(steps, steps[0]) == std::ssize(steps);
  info.frame_step *= is_even ? static_cast<double>(steps[0]) : 0;
  info.frames = std::ssize(kept);
}

void keep_channels(ImageInfo& info, const Shape& kept) {
  if (std::ranges::equal(kept, std::views::iota(Index{0}, info.channels))) return;
  keep_some(info.meaning.background, kept);
  for (Segment segment : std::exchange(info.meaning.segments, {})) {
    const auto place = std::ranges::find(kept, segment.layer);
    segment.layer = place - kept.begin();
    if (place != kept.end()) info.meaning.segments.push_back(segment);
  }
  info.channels = std::ssize(kept);
  info.colour = false;
  if (std::exchange(info.meaning.components, Components::unrelated) != Components::unrelated)
    info.nifti.intent_code = 0;
}

Outcome pick(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  Outcome outcome{input, "values unchanged"};
  if (!settings.has("frames") && !settings.has("channels"))
    fail(ErrorCode::missing_argument, "a value for frames or channels is needed");
  for (const auto& [name, axis] : {std::pair{"frames", frame_axis}, {"channels", channel_axis}}) {
    if (!settings.has(name)) continue;
    const Shape kept(std::from_range, settings.numbers(name));
    std::vector<SourcePtr> parts;
    for (const Index i : kept) parts.push_back(part_of(outcome.image, axis, {i, i + 1}));
    ImageInfo after = outcome.image->info();
    (axis == frame_axis ? keep_frames : keep_channels)(after, kept);
    outcome.image = joined(parts, axis, after);
  }
  return outcome;
}

Parameter indices(const std::string& name, const std::string& label, Index ImageInfo::* count) {
  return {.name = name,
          .label = label,
          .help = text("The {} to keep, counted from 0, in their new order.", name),
          .type = ParameterType::list,
          .range = Range::counting(0),
          .range_for = [=](const ImageInfo& input,
                           const Settings&) { return Range::counting(0, input.*count - 1); },
          .suits = [=](const ImageInfo& input) { return input.*count > 1; }};
}

}  // namespace

FilterSpec pick_filter() {
  return {.id = "pick",
          .title = "Pick",
          .summary = "Keep some frames or channels",
          .other_names = "extract, split, volume, b0",
          .description = "Diffusion gradients and the names of segments go with them.",
          .suits = [](const ImageInfo& input) { return input.frames * input.channels > 1; },
          .input_use = always<InputUse::once>,
          .parameters = {indices("frames", "Frames", &ImageInfo::frames),
                         indices("channels", "Channels", &ImageInfo::channels)},
          .examples = {{"fmri.nii.gz first.nii.gz --frames 0", "the first volume"},
                       {"logits.nii.gz two.nii.gz --channels 1,3", "two classes"}},
          .apply = pick};
}

}  // namespace voxscope
