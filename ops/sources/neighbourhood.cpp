#include "ops/sources/neighbourhood.h"

#include <algorithm>

#include "ops/cpu/windows.h"
#include "ops/sources/offload.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// In the order of ImageAxis.
const std::array<std::string, image_rank> axis_names{"frames", "channels", "z", "y", "x"};

// Each thread sorts a box that is somewhat larger than a window, and these keep that to tens of megabytes.
constexpr Index widest_2d_radius = cpu::widest_window / 2;
constexpr Index widest_3d_radius = 32;

SourcePtr with_edges_repeated(SourcePtr input, const Shape& window) {
  ImageInfo padded = input->info();
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) {
    const Index size = padded.size[axis];
    const Index radius = window[tensor_axis(axis)] / 2;
    maps[axis] = AxisMap(size);
    for (Index i = -radius; i < size + radius; ++i)
      maps[axis].append_copy_of(std::clamp<Index>(i, 0, size - 1));
    padded.size[axis] += 2 * radius;
  }
  return mapped_source(std::move(input), padded, std::move(maps));
}

Value slowest_axis(const ImageInfo& input) {
  const Shape shape = input.shape();
  for (const int axis : {frame_axis, z_axis, y_axis}) {
    if (shape[axis] > 1) return axis_names[axis];
  }
  return axis_names[x_axis];
}

}  // namespace

Neighbourhood::Neighbourhood(const ImageInfo& input, const Settings& settings) : extents(image_rank, 1) {
  if (settings.has("axis")) {
    axis = std::ranges::find(axis_names, settings.choice("axis")) - axis_names.begin();
    if (axis == image_rank) axis = settings.choice("axis") == "t" ? frame_axis : channel_axis;
    extents.at(*axis) = input.shape().at(*axis);
  }
  for (int i = 0; i < 3 && settings.has("radius"); ++i) {
    if (input.size[i] > 1) extents[tensor_axis(i)] += 2 * static_cast<Index>(settings.per_axis("radius")[i]);
  }
}

std::string Neighbourhood::phrase() const {
  if (axis) return "along " + axis_names[*axis];
  return "in a " + describe_size({extents[x_axis], extents[y_axis], extents[z_axis]}) + " window";
}

ImageInfo Neighbourhood::grid(ImageInfo input) const {
  if (!axis) return input;
  Shape shape = input.shape();
  shape[*axis] = 1;
  input.set_shape(shape);
  const Vec3 step = to_vec3({extents[x_axis], extents[y_axis], extents[z_axis]});
  input.geometry = input.geometry.sampled(0.5 * (step - Vec3{1, 1, 1}), step);
  if (axis == frame_axis) input.frame_step = 0;
  if (axis == channel_axis) {
    input.colour = false;
    input.meaning.components = Components::unrelated;
  }
  return input;
}

SourcePtr Neighbourhood::source(SourcePtr input, const ImageInfo& output, Statistic statistic) const {
  if (!axis) input = with_edges_repeated(std::move(input), extents);
  const Index slab = slab_voxels(input->info().dtype);
  return call_source(output, [input, slab, over = *this, statistic = std::move(statistic)](
                                 const Region& region, const Tensor& voxels, const Context& context) {
    if (offload_of(context) != nullptr)
      return statistic(read_block(*input, cpu::inputs_of(region, over.extents), context), voxels, context);
    // Windows get room for a slab of outputs and its rim.
    for (const Region& box : over.axis ? slabs(region, divide_up(slab, over.count()))
                                       : cpu::window_boxes(region, over.extents, 2 * slab)) {
      statistic(input->read(cpu::inputs_of(box, over.extents), context),
                voxels.crop(relative_to(region, box)), context);
    }
  });
}

Tensor Neighbourhood::stacked(const Tensor& block) const {
  return stacked_windows(block, extents,
                         axis ? std::vector{*axis} : std::vector<int>{z_axis, y_axis, x_axis});
}

InputUse neighbourhood_reading(const Settings& settings) {
  return settings.has("axis") ? InputUse::once : InputUse::with_margin;
}

std::vector<Parameter> neighbourhood_parameters() {
  return {
      {.name = "radius",
       .label = "Radius",
       .help = "Use a box that reaches this far from each voxel, with the edge voxels repeated outwards.",
       .type = ParameterType::per_axis,
       .unit = "voxels",
       .range = Range::counting(0, widest_2d_radius),
       .group = "over",
       .range_for =
           [](const ImageInfo& input, const Settings&) {
             return Range::counting(0,
                                    std::ranges::min(input.size) > 1 ? widest_3d_radius : widest_2d_radius);
           },
       .suggestion = [](const ImageInfo&) { return Numbers{1}; }},
      {.name = "axis",
       .label = "Axis",
       .help = "Use all the values along this axis, which shrinks to one voxel. t and c are short for frames "
               "and channels.",
       .type = ParameterType::choice,
       .choices = {"x", "y", "z", "frames", "channels", "t", "c"},
       .group = "over",
       .suggestion = slowest_axis},
  };
}

}  // namespace voxscope
