#include <algorithm>
#include <cmath>

#include "core/pipeline/filter_spec.h"
#include "ops/contract/kl_div.h"
#include "ops/resample/regrid.h"
#include "ops/sources/masks.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

SourcePtr padded(const SourcePtr& input, const ImageInfo& output, const Index3& before,
                 const Numbers& fills) {
  return computed_source(output, [=](const Region& region, const Tensor& voxels, const Context& context) {
    for (Index i = 0; i < region[channel_axis].size(); ++i)
      fill_with(voxels.slice(channel_axis, {i, i + 1}),
                fills[std::min(region[channel_axis].begin + i, std::ssize(fills) - 1)]);
    Region covered = region;
    Region needed = region;
    for (int axis = 0; axis < 3; ++axis) {
      Span& span = covered[tensor_axis(axis)];
      span = {std::max(span.begin, before[axis]),
              std::min(span.end, before[axis] + input->info().size[axis])};
      if (span.size() <= 0) return;
      needed[tensor_axis(axis)] = {span.begin - before[axis], span.end - before[axis]};
    }
    input->fill(needed, voxels.crop(relative_to(region, covered)), context);
  });
}

// Outputs that are some inputs in a row, forwards or backwards, or one input repeated.
struct Stretch {
  Span outputs;
  Span inputs;
  bool is_mirrored = false;
};

std::vector<Stretch> stretches_of(Span outputs, Index before, Index size, bool reflects) {
  const auto input_of = [&](Index output) {
    const Index period = std::max<Index>(1, 2 * size - 2);
    const Index folded = std::abs(output - before) % period;
    return reflects ? std::min(folded, period - folded) : std::clamp<Index>(output - before, 0, size - 1);
  };
  std::vector<Stretch> stretches;
  for (Index begin = outputs.begin, end = begin; begin < outputs.end; begin = end) {
    const Index step = input_of(begin + 1) - input_of(begin);
    for (++end; end < outputs.end && input_of(end) - input_of(end - 1) == step;) ++end;
    const auto [low, high] = std::minmax({input_of(begin), input_of(end - 1)});
    stretches.push_back({{begin, end}, {low, high + 1}, step < 0});
  }
  return stretches;
}

SourcePtr continued(const SourcePtr& input, const ImageInfo& output, const Index3& before, bool reflects) {
  return computed_source(output, [=](const Region& region, const Tensor& voxels, const Context& context) {
    const auto along = [&](int axis) {
      return stretches_of(region[tensor_axis(axis)], before[axis], input->info().size[axis], reflects);
    };
    for (const auto& [x, y, z] : std::views::cartesian_product(along(0), along(1), along(2))) {
      const Tensor target =
          voxels.crop(relative_to(region, with_box(region, {x.outputs, y.outputs, z.outputs})));
      std::vector<int> mirrored;
      for (int axis = 0; const Stretch& stretch : {x, y, z}) {
        if (stretch.is_mirrored) mirrored.push_back(tensor_axis(axis));
        ++axis;
      }
      copy(broadcast_to(input->read(with_box(region, {x.inputs, y.inputs, z.inputs}), context),
                        target.shape()),
           target, mirrored, context);
    }
  });
}

Outcome pad(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& info = input->info();
  Vec3 size = to_vec3(info.size);
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] == 1 && !lists_axis(settings, "size", axis)) continue;
    const double multiple = settings.has("multiple") ? settings.per_axis("multiple")[axis] : 1;
    const double least = settings.has("size") ? settings.per_axis("size")[axis] : 1;
    size[axis] = std::ceil(std::max(size[axis], least) / multiple) * multiple;
  }
  ImageInfo output = info;
  output.size = result_size(size);
  if (output.size == info.size) return {input, "large enough already"};
  Index3 before{};
  for (int axis = 0; axis < 3; ++axis)
    before[axis] = (output.size[axis] - info.size[axis] + (ties_down(info)[axis] ? 1 : 0)) / 2;
  output.geometry = info.geometry.sampled(-1 * to_vec3(before), {1, 1, 1});
  if (const std::string& mode = settings.choice("mode"); mode != "constant")
    return {.image = continued(input, output, before, mode == "reflect"),
            .method = "padded by " + mode,
            .has_fill = true};
  const Numbers fills = chosen_fills(settings, info, info.dtype);
  output.meaning.may_have_nan |= std::ranges::any_of(fills, [](double fill) { return std::isnan(fill); });
  return {.image = padded(input, output, before, fills),
          .method = "padded with " + describe_fill(settings, info, fills),
          .has_fill = true};
}

}  // namespace

FilterSpec pad_filter() {
  Parameter fill = fill_parameter("of the new voxels");
  fill.applies = [](const Settings& settings) {
    return !settings.has("mode") || settings.words("mode") == "constant";
  };
  return {
      .id = "pad",
      .title = "Pad",
      .topic = Topic::grids,
      .summary = "Add voxels evenly on both sides, without moving the anatomy",
      .other_names = "extend, border, margin",
      .description =
          "An odd voxel goes to the patient's right, front or top, or else to the end of the axis. An axis "
          "that is long enough stays as it is, and so does one of size 1, unless a list of sizes names it.",
      .keeps_quantity = true,
      .effect = always<Effect::layout>,
      .input_use = always<InputUse::once>,
      .parameters = {{.name = "size",
                      .label = "Size",
                      .help = "The least number of voxels.",
                      .type = ParameterType::per_axis,
                      .range = Range::counting(1),
                      .group = "target",
                      .suggestion = scaled_size(1.25)},
                     {.name = "multiple",
                      .label = "Multiple of",
                      .help = "Up to the next multiple of this, as a U-Net needs.",
                      .type = ParameterType::per_axis,
                      .range = Range::counting(1),
                      .group = "target",
                      .suggestion = [](const ImageInfo&) { return Numbers{32}; }},
                     {.name = "mode",
                      .label = "Mode",
                      .help = "What the new voxels hold, as in NumPy: the fill, the edge voxel, or the image "
                              "mirrored about that.",
                      .type = ParameterType::choice,
                      .default_value = "constant",
                      .choices = {"constant", "edge", "reflect"}},
                     fill},
      .examples = {{"ct.nii.gz ct_padded.nii.gz --multiple 32", "with air"},
                   {"t1.nii.gz t1_padded.nii.gz --size 256", "to a cube"}},
      .apply = pad};
}

}  // namespace voxscope
