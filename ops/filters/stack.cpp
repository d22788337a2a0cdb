#include "ops/sources/channels.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

void check_alike(const ImageInfo& first, const ImageInfo& second, ImageAxis axis) {
  const bool by_frames = axis == frame_axis;
  const auto counts =
      by_frames ? std::pair(first.channels, second.channels) : std::pair(first.frames, second.frames);
  if (counts.first != counts.second)
    fail(ErrorCode::bad_argument, "the images have {} and {} {}; they need as many", counts.first,
         counts.second, by_frames ? "channels" : "frames");
  if (certain_kind(first) != certain_kind(second))
    fail(ErrorCode::bad_argument,
         "one image holds labels and the other intensities, so a later step would blend the "
         "labels; use {} and {} to take both as numbers",
         option("kind", "image"), option("with-kind", "image"));
  if (by_frames && first.meaning.gradients.empty() != second.meaning.gradients.empty())
    fail(ErrorCode::bad_argument,
         "only one of the images has diffusion gradients; give the other its .bval and .bvec");
  if (by_frames &&
      (first.meaning.components != second.meaning.components || first.meaning.basis != second.meaning.basis))
    fail(ErrorCode::bad_argument,
         "the images' vectors or tensors differ in their form; convert both to one format first");
}

DType dtype_holding(DType a, DType b) {
  for (const DType dtype : {a, b, DType::int32, DType::float32, DType::int64}) {
    if (holds_exactly(dtype, a) && holds_exactly(dtype, b)) return dtype;
  }
  return DType::float64;
}

void add_channels(ImageInfo& info, const ImageInfo& more) {
  Numbers backgrounds;
  for (const ImageInfo* side : std::array<const ImageInfo*, 2>{&info, &more}) {
    for (Index channel = 0; channel < side->channels; ++channel)
      backgrounds.push_back(side->meaning.background_of(channel));
  }
  info.meaning.background = backgrounds;
  for (const Segment& segment : more.meaning.segments)
    info.meaning.segments.emplace_back(segment).layer += info.channels;
  info.channels += more.channels;
  info.colour = false;
  if (std::exchange(info.meaning.components, Components::unrelated) != Components::unrelated)
    info.nifti.intent_code = 0;
}

Outcome stack(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageAxis axis = settings.choice("axis") == "frames" ? frame_axis : channel_axis;
  std::vector parts{input, on_grid_of(input->info(), settings.image("with"), "the other image")};
  check_alike(parts[0]->info(), parts[1]->info(), axis);
  // One image's padding may be the other's data.
  for (SourcePtr& part : parts) {
    if (part->info().meaning.padding) part = with_nan_for_padding(part);
  }
  ImageInfo after = parts[0]->info();
  const ImageInfo more = parts[1]->info();
  after.meaning.may_have_nan = after.may_lack_data() || more.may_lack_data();
  after.dtype = dtype_holding(after.dtype, more.dtype);
  after.meaning.value_step = 0;
  if (after.meaning.unit != more.meaning.unit) after.meaning.unit.clear();
  if (axis == frame_axis) {
    after.frames += more.frames;
    after.meaning.gradients.append_range(more.meaning.gradients);
  } else {
    add_channels(after, more);
  }
  for (SourcePtr& part : parts) part = cast_source(part, after.dtype);
  return {joined(parts, axis, after), "joined along the " + settings.choice("axis")};
}

}  // namespace

FilterSpec stack_filter() {
  return {.id = "stack",
          .title = "Stack",
          .summary = "Join images on one grid, as frames or as channels",
          .other_names = "merge, concatenate, join, append",
          .description = "The type is one that holds both. Diffusion gradients are joined too.",
          .input_use = always<InputUse::once>,
          .parameters = {{.name = "with",
                          .label = "With",
                          .help = "The image that comes next. Give it again for more.",
                          .type = ParameterType::image,
                          .group = "other",
                          .repeats = true},
                         {.name = "axis",
                          .label = "As",
                          .help = "What the images become.",
                          .type = ParameterType::choice,
                          .default_value = "frames",
                          .choices = {"frames", "channels"}}},
          .examples = {{"t1.nii.gz both.nii.gz --with t1.nii.gz --axis channels", "as a network's input"}},
          .apply = stack};
}

}  // namespace voxscope
