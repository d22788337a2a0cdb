// A rotated slab reads most of its input, so the output is cut into blocks whose inputs fit the cache.

#include <algorithm>

#include "ops/sources/regrid.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

constexpr Index most_block_inputs = Index{1} << 18;
constexpr Index most_block_outputs = Index{1} << 15;

Index3 corner_of(const Region& region) {
  return {region[x_axis].begin, region[y_axis].begin, region[z_axis].begin};
}

Region region_needed(const SampleAffine& call, Region block) {
  const Index3 last{block[x_axis].end - 1, block[y_axis].end - 1, block[z_axis].end - 1};
  for (int axis = 0; const Span& span : inputs_needed(call, corner_of(block), last))
    block[tensor_axis(axis++)] = span;
  return block;
}

void cut_into_blocks(const SampleAffine& call, const Region& region, std::vector<Region>& blocks) {
  // Rows stay longer than the other sides, for the vectors' sake.
  const auto urgency = [&](int axis) {
    const Index size = region[axis].size();
    return size == 1 ? 0 : (axis < z_axis ? INT64_MAX : size * (axis == x_axis ? 1 : 2));
  };
  const int axis = std::ranges::max({0, 1, 2, 3, 4}, {}, urgency);
  const bool small = voxel_count(region) <= most_block_outputs &&
                     voxel_count(region_needed(call, region)) <= most_block_inputs;
  if (urgency(axis) == 0 || (axis >= z_axis && small)) return blocks.push_back(region);
  const Index half = divide_up(region[axis].size(), 2);
  Region part = region;
  for (const Span& span : pieces(region[axis], axis == x_axis && half > 8 ? divide_up(half, 8) * 8 : half)) {
    part[axis] = span;
    cut_into_blocks(call, part, blocks);
  }
}

AxisMaps blur_maps(const Index3& size, const Vec3& radius) {
  AxisMaps maps;
  std::vector<double> weights;
  for (int axis = 0; axis < 3; ++axis) {
    maps[axis] = AxisMap(size[axis]);
    for (Index i = 0; i < size[axis]; ++i) {
      const Index first = triangle_taps(static_cast<double>(i), radius[axis], size[axis], weights);
      maps[axis].append(first, weights);
    }
  }
  return maps;
}

// The input, blurred to the width of an output voxel, in a type that the kernel takes.
SourcePtr smoothed(const SourcePtr& input, const Vec3& radius) {
  ImageInfo info = input->info();
  info.dtype = holds_exactly(DType::float32, info.dtype) ? DType::float32 : DType::float64;
  if (std::ranges::max(radius) == 1) return cast_source(input, info.dtype);
  return mapped_source(input, info, blur_maps(info.size, radius), AntialiasRule{});
}

// `run` reads blurred voxels; the result reads those that they were made of.
AxisRun through(const AxisMap& blur, const AxisRun& run) {
  const Span inputs = blur.extent(run.span());
  AxisRun wide{inputs.begin, std::vector<double>(inputs.size())};
  for (Index blurred = run.first; const double weight : run.weights) {
    for (Index at = blur.taps(blurred).begin - inputs.begin; const double share : blur.weights(blurred))
      wide.weights[at++] += weight * share;
    ++blurred;
  }
  return wide;
}

Tensor as_volume(const Tensor& block) {
  return block.reshape({block.shape().begin() + z_axis, block.shape().end()});
}

}  // namespace

SourcePtr warped_source(const SourcePtr& input, const ImageInfo& output, const Regridding& how) {
  SampleAffine plan{.input_size = input->info().size,
                    .placement = warp_placement(input->info(), output),
                    .interpolation = how.interpolation,
                    .fill = how.fill,
                    .ties_down = ties_down(input->info()),
                    .image_dtype = input->info().dtype,
                    .stored_dtype = output.dtype};
  const Vec3 radius = how.antialias ? footprint(plan.placement, output.size) : Vec3{1, 1, 1};
  if (how.interpolation == Interpolation::vote) plan.vote_radius = radius;
  // Picked values keep their type until the end, unless the fill needs the output's.
  const DType picked_dtype = how.fill == 0 ? input->info().dtype : output.dtype;
  const SourcePtr sampled =
      blends(how.interpolation) ? smoothed(input, radius) : cast_source(input, picked_dtype);
  const DType sample_dtype = blends(how.interpolation) ? DType::float64 : picked_dtype;

  return computed_source(output, [=](const Region& region, const Tensor& voxels, const Context& context) {
    std::vector<Region> blocks;
    const bool whole = wants_whole_volumes(context);
    if (whole) blocks = slabs(region, region[z_axis].size() * region[y_axis].size() * region[x_axis].size());
    if (!whole) cut_into_blocks(plan, region, blocks);
    parallel_for(std::ssize(blocks), context, [&](Index i) {
      const Region needed =
          whole ? whole_volumes(blocks[i], plan.input_size) : region_needed(plan, blocks[i]);
      const Tensor samples(sample_dtype, shape_of(blocks[i]));
      SampleAffine call = plan;
      call.input = as_volume(sampled->read(needed, context));
      call.output = as_volume(samples);
      call.input_corner = corner_of(needed);
      call.output_corner = corner_of(blocks[i]);
      dispatch(std::move(call), context);
      dispatch(Cast{samples, voxels.crop(relative_to(region, blocks[i]))}, context);
    });
  });
}

Stencil warped_stencil(const ImageInfo& input, const ImageInfo& output, const Regridding& how) {
  const Geometry placement = warp_placement(input, output);
  const Vec3 radius = how.antialias ? footprint(placement, output.size) : Vec3{1, 1, 1};
  return {combination_of(how.interpolation),
          [=, size = input.size, down = ties_down(input), interpolation = how.interpolation,
           blur = blur_maps(input.size, radius)](const Index3& voxel) -> std::optional<Footprint> {
            const Vec3 position = placement.to_world(to_vec3(voxel));
            Footprint runs;
            for (int axis = 0; axis < 3; ++axis) {
              const auto extent = static_cast<double>(size[axis]);
              if (std::abs(position[axis] - (extent - 1) / 2) > extent / 2 + edge_tolerance)
                return std::nullopt;
              const bool votes = interpolation == Interpolation::vote;
              const Sampling point{.input_size = size[axis],
                                   .first = position[axis],
                                   .step = votes ? radius[axis] : 1,
                                   .ties_down = down[axis]};
              runs[axis] = run_of(interpolation_map(point, interpolation, votes), 0);
              if (blends(interpolation)) runs[axis] = through(blur[axis], runs[axis]);
            }
            return runs;
          }};
}

}  // namespace voxscope
