#include "core/data/error.h"
#include "core/pipeline/filter_spec.h"

namespace voxscope {
namespace {

Outcome crop(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  ImageInfo after = input->info();
  Index3 start{};
  for (int axis = 0; axis < 3; ++axis) {
    const Index available = after.size[axis];
    if (available == 1) continue;
    start[axis] = static_cast<Index>(settings.per_axis("start")[axis]);
    if (start[axis] >= available) {
      fail(ErrorCode::bad_argument, "start is {} along {}, which has {} voxels; use 0 to {}", start[axis],
           "xyz"[axis], available, available - 1);
    }
    const Index room = available - start[axis];
    after.size[axis] = settings.has("size") ? static_cast<Index>(settings.per_axis("size")[axis]) : room;
    if (after.size[axis] > room) {
      fail(ErrorCode::bad_argument, "size is {} along {}, but from {} on there are {} voxels; use 1 to {}",
           after.size[axis], "xyz"[axis], start[axis], room, room);
    }
  }
  after.geometry = after.geometry.sampled(to_vec3(start), {1, 1, 1});
  const auto fill = [input, start](Region region, const Tensor& voxels, const Context& context) {
    for (int axis = 0; axis < 3; ++axis) {
      Span& span = region[tensor_axis(axis)];
      span = {span.begin + start[axis], span.end + start[axis]};
    }
    input->fill(region, voxels, context);
  };
  return {computed_source(after, fill), "values unchanged"};
}

}  // namespace

FilterSpec crop_filter() {
  return {
      .id = "crop",
      .title = "Crop",
      .summary = "Keep a box of voxels, in its place",
      .description =
          "The origin moves with the box, so the anatomy does not. An axis of size 1 stays as it is.",
      .keeps_quantity = true,
      .reading = always<Reading::once>,
      .parameters = {{.name = "start",
                      .label = "Start",
                      .help = "The first voxel to keep, counted from 0.",
                      .type = ParameterType::per_axis,
                      .default_value = Numbers{0},
                      .range = Range::counting(0)},
                     {.name = "size",
                      .label = "Size",
                      .help = "How many voxels to keep. Without it, all the rest.",
                      .type = ParameterType::per_axis,
                      .range = Range::counting(1)}},
      .examples = {{"t1.nii.gz brain.nii.gz --start 20,20,10 --size 140,180,150", "a box given in voxels"}},
      .apply = crop,
  };
}

}  // namespace voxscope
