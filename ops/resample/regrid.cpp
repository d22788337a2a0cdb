#include "ops/resample/regrid.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/data/field_of_view.h"
#include "ops/resample/shapes.h"
#include "ops/resample/shared_tiles.h"
#include "ops/sources/offload.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// In voxels. What the few digits of two headers can put between grids that are meant to coincide.
constexpr double header_noise = 1e-3;

// A position that is meant to be on a voxel's centre or edge, exactly there.
double snapped(double position) {
  const double on_grid = std::round(2 * position) / 2;
  return std::abs(position - on_grid) < header_noise ? on_grid : position;
}

// How one axis of a parallel grid runs through the input.
struct ParallelAxis {
  int input_axis = 0;
  bool mirrored = false;
  /// The outputs that lie inside the input, counted in the input's direction.
  Span inside;
};

using ParallelAxes = std::array<ParallelAxis, 3>;

std::optional<std::array<int, 3>> parallel_axes(const Geometry& placement, const Index3& size) {
  const std::array<int, 3> nearest = placement.nearest_patient_axes();
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 sideways = placement.axes[axis];
    sideways[nearest[axis]] = 0;
    if (length(sideways) * static_cast<double>(size[axis] - 1) > header_noise) return std::nullopt;
  }
  return nearest;
}

Span outputs_inside(const Sampling& sampling) {
  const auto outputs_before = [&](double position) {
    return static_cast<Index>(std::clamp(std::ceil((position - sampling.first) / sampling.step), 0.0,
                                         static_cast<double>(sampling.output_size)));
  };
  const AxisBounds inside = bounds_of(sampling.input_size);
  return {outputs_before(inside.low), outputs_before(inside.high)};
}

struct ParallelGrid {
  ParallelAxes axes;
  /// Of the outputs that lie inside the input, along the input's axes.
  std::array<Sampling, 3> samplings;
};

std::optional<ParallelGrid> parallel_grid(const ImageInfo& input, const ImageInfo& output) {
  const Geometry placement = index_map(input.geometry, output.geometry);
  const auto input_axes = parallel_axes(placement, output.size);
  if (!input_axes) return std::nullopt;
  ParallelGrid grid;
  for (int xyz = 0; xyz < 3; ++xyz) {
    const int along = (*input_axes)[xyz];
    const Index size = output.size[xyz];
    const double step = size > 1 ? placement.axes[xyz][along] : 1;
    const double first = placement.origin[along] + std::min(0.0, step * static_cast<double>(size - 1));
    Sampling& sampling = grid.samplings[along];
    sampling = {input.size[along], size,
                snapped(first),    without_header_noise(std::abs(step)),
                header_noise / 10, ties_down(input)[along]};
    grid.axes[xyz] = {along, step < 0, outputs_inside(sampling)};
    sampling.first = sampling.position(grid.axes[xyz].inside.begin);
    sampling.output_size = std::max<Index>(1, grid.axes[xyz].inside.size());
  }
  return grid;
}

AxisMaps maps_for(const std::array<Sampling, 3>& samplings, const Regridding& how) {
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) maps[axis] = kernel_map(*how.kernel, samplings[axis], how.antialias);
  return maps;
}

// `core` holds the samples that are inside the input, still in the input's axis order and directions.
void place(const Source& core, const ParallelAxes& axes, const Index3& size, double fill,
           const Region& region, const Tensor& voxels, const Context& context) {
  Region needed = region;
  Region covered = region;
  std::vector<int> order{frame_axis, channel_axis, 0, 0, 0};
  std::vector<int> mirrored;
  for (int xyz = 0; xyz < 3; ++xyz) {
    const ParallelAxis& axis = axes[xyz];
    const auto turned = [&](Span span) {
      return axis.mirrored ? Span{size[xyz] - span.end, size[xyz] - span.begin} : span;
    };
    const Span wanted = turned(region[tensor_axis(xyz)]);
    const Span common{std::max(wanted.begin, axis.inside.begin), std::min(wanted.end, axis.inside.end)};
    if (common.size() <= 0) return set_block(voxels, fill, context);
    covered[tensor_axis(xyz)] = turned(common);
    needed[tensor_axis(axis.input_axis)] = {common.begin - axis.inside.begin, common.end - axis.inside.begin};
    order[tensor_axis(xyz)] = tensor_axis(axis.input_axis);
    if (axis.mirrored) mirrored.push_back(tensor_axis(xyz));
  }
  if (covered != region) set_block(voxels, fill, context);
  const Tensor target = voxels.crop(relative_to(region, covered));
  if (mirrored.empty() && std::ranges::is_sorted(order)) return fill_block(core, needed, target, context);
  copy_block(read_block(core, needed, context).permute(order), target, mirrored, context);
}

// With a long kernel along z, a slab reads several times as many planes as it adds. So the planes are blended
// by themselves and kept for the next slab, which gives the bits of `direct`, whose pass along z comes last
// too.
SourcePtr keeping_planes(const SourcePtr& input, const SourcePtr& direct, const AxisMaps& maps) {
  constexpr Index longest_cheap_margin = 8;
  constexpr Index tile_depth = 4;
  constexpr Index strip_voxels = 1 << 17;
  const auto& [x, y, z] = maps;
  if (z.most_taps() <= longest_cheap_margin || z.stretch() < 1 || (x.only_copies() && y.only_copies()))
    return direct;
  const ImageInfo& output = direct->info();
  ImageInfo planes = output;
  planes.size[2] = z.input_size();
  planes.dtype = arithmetic_for(maps, input->info().dtype, output.dtype) == Arithmetic::float32
                     ? DType::float32
                     : DType::float64;
  const Index plane_bytes = planes.size[0] * planes.size[1] * size_of(planes.dtype);
  const AxisMaps along_z{AxisMap::identity(planes.size[0]), AxisMap::identity(planes.size[1]), z};
  const Index wanted =
      (z.most_taps() + 3 * tile_depth) * plane_bytes + slab_voxels(output.dtype) * size_of(planes.dtype);
  const auto fill = [=](const SourcePtr& tiles, const Region& region, const Tensor& voxels,
                        const Context& context) {
    Region column = region;
    column[z_axis] = along_z[2].extent(region[z_axis]);
    column[y_axis] = column[x_axis] = {0, 1};
    const bool shares =
        is_slab(region, direct->info().size) && region[y_axis].size() == planes.size[1] &&
        (voxel_count(column) + 2 * tile_depth) * plane_bytes <= std::min(wanted, tile_budget(context));
    if (!shares || context.backend != nullptr) return direct->fill(region, voxels, context);
    // This computes the new planes on all threads, and strips of them then fit the cache.
    tiles->read(column, context);
    const SourcePtr blended = mapped_source(tiles, direct->info(), along_z);
    const std::vector<Span> strips =
        pieces(region[y_axis], divide_up(strip_voxels, voxel_count(column) * planes.size[0]));
    parallel_for(std::ssize(strips), context, [&](Index i) {
      Region strip = region;
      strip[y_axis] = strips[i];
      blended->fill(strip, voxels.crop(relative_to(region, strip)), context);
    });
  };
  return sharing_tiles(mapped_source(input, planes, {x, y, AxisMap::identity(z.input_size())}),
                       {1, 1, tile_depth, planes.size[1], planes.size[0]}, wanted, output, fill);
}

}  // namespace

SourcePtr voted_source(const SourcePtr& input, ImageInfo output, AxisMaps maps, double quorum) {
  const DType dtype = std::exchange(output.dtype, input->info().dtype);
  const auto vote = [quorum](const Tensor& block, const Tensor& voxels, AxisMaps windows,
                             const Context& context) {
    dispatch(VoteAxes{block, voxels, std::move(windows), quorum}, context);
  };
  return cast_source(windowed_source(input, output, std::move(maps), vote), dtype);
}

double without_header_noise(double ratio) {
  for (int denominator = 1; denominator <= 100; ++denominator) {
    const double fraction = std::round(ratio * denominator) / denominator;
    if (std::abs(fraction - ratio) <= 1e-6 * ratio) return fraction;
  }
  return ratio;
}

std::array<bool, 3> ties_down(const ImageInfo& input) {
  std::array<bool, 3> down{};
  for (int axis = 0; axis < 3; ++axis) down[axis] = input.oriented && !input.geometry.points_to_ras(axis);
  return down;
}

Geometry warp_placement(const ImageInfo& input, const ImageInfo& output) {
  Geometry placement = index_map(input.geometry, output.geometry);
  for (int axis = 0; axis < 3; ++axis) {
    const auto moves = [&](int along) {
      return std::abs(placement.axes[along][axis]) * static_cast<double>(output.size[along] - 1) >
             header_noise;
    };
    if (moves(0) + moves(1) + moves(2) > 1) continue;
    for (int along = 0; along < 3; ++along) {
      double& step = placement.axes[along][axis];
      if (output.size[along] > 1)
        step = moves(along) ? std::copysign(without_header_noise(std::abs(step)), step) : 0;
    }
    // Steps of a quarter or an eighth of a voxel lead from such an origin to a tie.
    const double simple = std::round(placement.origin[axis] * 120) / 120;
    if (std::abs(simple - placement.origin[axis]) < header_noise / 10) placement.origin[axis] = simple;
  }
  return placement;
}

Vec3 footprint(const Geometry& placement, const Index3& output_size) {
  Vec3 spans{};
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 steps{};
    // The thickness of a single slice is often made up, so it averages nothing.
    for (int along = 0; along < 3; ++along)
      steps[along] = output_size[along] > 1 ? placement.axes[along][axis] : 0;
    spans[axis] = length(steps) > 1 + header_noise ? length(steps) : 1;
  }
  return spans;
}

SourcePtr sampled_source(const SourcePtr& input, const ImageInfo& output,
                         const std::array<Sampling, 3>& samplings, const Regridding& how) {
  const AxisMaps maps = maps_for(samplings, how);
  if (how.kernel->use == KernelUse::vote) return voted_source(input, output, maps);
  if (how.kernel->use == KernelUse::shape) return shaped_source(input, output, maps);
  return keeping_planes(
      input, mapped_source(input, output, maps, SamplingRule{samplings, how.kernel, how.antialias}), maps);
}

SourcePtr regridded_source(const SourcePtr& input, const ImageInfo& output, const Regridding& how) {
  const std::optional<ParallelGrid> grid =
      how.transform ? std::nullopt : parallel_grid(input->info(), output);
  if (!grid) return warped_source(input, output, how);
  ImageInfo core = output;
  for (int axis = 0; axis < 3; ++axis) core.size[axis] = grid->samplings[axis].output_size;
  return call_source(output, [source = sampled_source(input, core, grid->samplings, how), axes = grid->axes,
                              size = output.size, fill = how.fill](const Region& region, const Tensor& voxels,
                                                                   const Context& context) {
    place(*source, axes, size, fill, region, voxels, context);
  });
}

Stencil sampled_stencil(const std::array<Sampling, 3>& samplings, const Regridding& how) {
  return mapped_stencil(maps_for(samplings, how), combination_of(*how.kernel));
}

Stencil regridded_stencil(const ImageInfo& input, const ImageInfo& output, const Regridding& how,
                          const Context& context) {
  const std::optional<ParallelGrid> grid = how.transform ? std::nullopt : parallel_grid(input, output);
  if (!grid) return warped_stencil(input, output, how, context);
  const Stencil core = sampled_stencil(grid->samplings, how);
  return {core.combination,
          [core, axes = grid->axes, size = output.size](const Index3& voxel) -> std::optional<Footprint> {
            Index3 in_core{};
            for (int xyz = 0; xyz < 3; ++xyz) {
              const ParallelAxis& axis = axes[xyz];
              const Index along = axis.mirrored ? size[xyz] - 1 - voxel[xyz] : voxel[xyz];
              if (along < axis.inside.begin || along >= axis.inside.end) return std::nullopt;
              in_core[axis.input_axis] = along - axis.inside.begin;
            }
            return core.footprint(in_core);
          }};
}

}  // namespace voxscope
