#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "core/pipeline/filter_spec.h"
#include "ops/resample/regrid.h"
#include "ops/resample/resample_grid.h"
#include "ops/sources/foreground.h"
#include "ops/sources/masks.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

// It undoes a pad, and an axis that is short enough stays as it is.
Box central_box(const ImageInfo& info, const Settings& settings) {
  if (!settings.has("size"))
    fail(ErrorCode::missing_argument, "{} needs {}", option("center"), option("size"));
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const Index count = std::min(info.size[axis], static_cast<Index>(settings.per_axis("size")[axis]));
    const Index start = (info.size[axis] - count + (ties_down(info)[axis] ? 1 : 0)) / 2;
    box[axis] = {start, start + count};
  }
  return box;
}

Box typed_box(const Index3& size, const Settings& settings) {
  Box box{{{0, 1}, {0, 1}, {0, 1}}};
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] == 1 && !lists_axis(settings, "size", axis)) continue;
    const auto start = size[axis] == 1 ? 0 : static_cast<Index>(settings.per_axis("start")[axis]);
    if (start >= size[axis]) {
      fail(ErrorCode::bad_argument, "start is {} along {}, which has {} voxels; use 0 to {}", start,
           "xyz"[axis], size[axis], size[axis] - 1);
    }
    const Index room = size[axis] - start;
    const Index count = settings.has("size") ? static_cast<Index>(settings.per_axis("size")[axis]) : room;
    if (count > room) {
      fail(ErrorCode::bad_argument, "size is {} along {}, but from {} on there are {} voxels; use 1 to {}",
           count, "xyz"[axis], start, room, room);
    }
    box[axis] = {start, start + count};
  }
  return box;
}

// Every voxel that the mask reaches into, however fine its grid is.
std::optional<Box> mask_box(const ImageInfo& input, const SourcePtr& labels, const Context& context) {
  const Geometry placement = index_map(input.geometry, geometry_beside(labels->info(), input));
  return covering_box(*mask_of(labels), placement, input.size, context);
}

Box chosen_box(const SourcePtr& input, const Settings& settings, const Context& context) {
  const ImageInfo& info = input->info();
  const bool typed = settings.has("size") || std::ranges::max(settings.numbers("start")) > 0;
  if (typed + settings.has("mask") + settings.flag("foreground") > 1)
    fail(ErrorCode::bad_argument, "a box, a mask and the foreground exclude each other; give one");
  if (settings.flag("center")) return central_box(info, settings);
  if (!settings.has("mask") && !settings.flag("foreground")) return typed_box(info.size, settings);
  const std::optional<Box> box = settings.has("mask") ? mask_box(info, settings.image("mask"), context)
                                                      : bounding_box(*foreground_of(input, context), context);
  if (box) return *box;
  fail(ErrorCode::bad_argument, "{}, so there is no box to keep",
       settings.has("mask") ? "the mask covers no voxel of the input" : "the input is all background");
}

Outcome crop(const SourcePtr& input, const Settings& settings, const Context& context) {
  ImageInfo after = input->info();
  const Box box = chosen_box(input, settings, context);
  Index3 start{};
  for (int axis = 0; axis < 3; ++axis) {
    // The tolerance is for the rounding of a header's spacing.
    const double voxels =
        std::ceil(settings.per_axis("margin")[axis] / after.geometry.spacing()[axis] - 1e-4);
    const auto margin = static_cast<Index>(std::min(voxels, static_cast<double>(after.size[axis])));
    start[axis] = std::max<Index>(0, box[axis].begin - margin);
    after.size[axis] = std::min(after.size[axis], box[axis].end + margin) - start[axis];
  }
  after.geometry = after.geometry.sampled(to_vec3(start), {1, 1, 1});
  const auto fill = [input, start](Region region, const Tensor& voxels, const Context& reading) {
    for (int axis = 0; axis < 3; ++axis) {
      Span& span = region[tensor_axis(axis)];
      span = {span.begin + start[axis], span.end + start[axis]};
    }
    input->fill(region, voxels, reading);
  };
  return {computed_source(after, fill), text("from voxel {}, values unchanged", join(start, ", "))};
}

bool is_typed(const Settings& settings) {
  return !settings.has("mask") && settings.value("foreground") != Value{true};
}

}  // namespace

FilterSpec crop_filter() {
  return {
      .id = "crop",
      .title = "Crop",
      .topic = Topic::grids,
      .summary = "Keep a box of voxels, in its place",
      .other_names = "cut, trim, box, ROI, region of interest",
      .description = "The origin moves with the box, so the anatomy does not.",
      .keeps_quantity = true,
      .effect = always<Effect::layout>,
      .keeps_box = true,
      .input_use =
          [](const Settings& settings) {
            return settings.flag("foreground") ? InputUse::repeatedly : InputUse::once;
          },
      .parameters = {{.name = "start",
                      .label = "Start",
                      .help = "The first voxel to keep, counted from 0.",
                      .type = ParameterType::per_axis,
                      .default_value = Numbers{0},
                      .range = Range::counting(0),
                      .applies =
                          [](const Settings& settings) {
                            return is_typed(settings) && !settings.is_on("center");
                          }},
                     {.name = "size",
                      .label = "Size",
                      .help = "How many voxels to keep. Without it, all the rest.",
                      .type = ParameterType::per_axis,
                      .range = Range::counting(1),
                      .applies = is_typed,
                      .suggestion = scaled_size(1)},
                     {.name = "center",
                      .label = "Centred",
                      .help = "Keep at most that size around the centre. With pad, this reaches any size.",
                      .type = ParameterType::flag,
                      .default_value = false,
                      .applies = is_typed},
                     {.name = "mask",
                      .label = "Around",
                      .help = "Keep the box around this mask, whatever its grid.",
                      .type = ParameterType::image,
                      .any_grid = true},
                     {.name = "foreground",
                      .label = "Around the subject",
                      .help = "Keep the box around all that stands out from the background.",
                      .type = ParameterType::flag,
                      .default_value = false},
                     {.name = "margin",
                      .label = "Margin",
                      .help = "Widen the box by this much on every side, as far as the image goes.",
                      .type = ParameterType::per_axis,
                      .unit = "mm",
                      .default_value = Numbers{0},
                      .range = {.min = 0},
                      .applies = std::not_fn(is_typed)}},
      .examples = {{"t1.nii.gz brain.nii.gz --start 20,20,10 --size 90,100,110", "a box given in voxels"},
                   {"ct.nii.gz liver.nii.gz --mask liver_mask.nii.gz --margin 10",
                    "an organ, with 10 mm around it"},
                   {"ct.nii.gz body.nii.gz --foreground", "without the air"}},
      .apply = crop,
  };
}

}  // namespace voxscope
