// Resampling by a device: with an upsampling operator if the grid is that operator's, and else with
// GridSampler3D.

#include <algorithm>
#include <cmath>

#include "ops/sources/offload.h"

namespace voxscope {
namespace {

void require_operator_for(const Regridding& how, bool shrinks) {
  if (how.interpolation == Interpolation::cubic) decline("CANN has no cubic interpolation of volumes");
  if (how.interpolation == Interpolation::vote) decline("CANN has no operator that votes");
  if (how.interpolation == Interpolation::linear && how.antialias && shrinks) {
    decline("CANN's operators do not anti-alias a volume; without anti-aliasing, they can shrink it");
  }
}

// The operator picks in float32, so it is asked what it would pick.
bool is_operators_grid(const Sampling& sampling, bool linear) {
  if (linear) {
    const double step = static_cast<double>(sampling.input_size) / static_cast<double>(sampling.output_size);
    return std::ranges::all_of(std::array<Index, 2>{0, sampling.output_size - 1}, [&](Index output) {
      return std::abs(sampling.position(output) - ((static_cast<double>(output) + 0.5) * step - 0.5)) < 1e-6;
    });
  }
  const AxisMap wanted = nearest_map(sampling);
  const AxisMap picked =
      upsample_map({UpsampleMode::nearest_exact, sampling.input_size, sampling.output_size}, DType::float32);
  for (Index output = 0; output < sampling.output_size; ++output) {
    if (wanted.taps(output) != picked.taps(output)) return false;
  }
  return true;
}

template <class Visit>
void for_each_voxel(const Tensor& volumes, const Context& context, const Visit& visit) {
  const Index width = volumes.extent(x_axis);
  const Index height = volumes.extent(y_axis);
  parallel_for(volumes.extent(z_axis) * height, context, [&](Index row) {
    for (Index x = 0; x < width; ++x) visit(Index3{x, row % height, row / height}, row * width + x);
  });
}

// For nearest, `position_of` gives whole indices, so that no tie is left for the device to break.
template <class Position>
void sample_grid(const Tensor& from, const Tensor& to, const Regridding& how, const Position& position_of) {
  const Vec3 size = to_vec3({from.extent(x_axis), from.extent(y_axis), from.extent(z_axis)});
  if (std::ranges::max(size) > 1 << 20)
    decline("float32 positions cannot tell apart more than 2^20 voxels along an axis");
  const Tensor grid(DType::float32, {1, to.extent(z_axis), to.extent(y_axis), to.extent(x_axis), 3});
  for_each_voxel(to, how.offload->context, [&](const Index3& voxel, Index element) {
    const Vec3 position = position_of(voxel);
    for (int axis = 0; axis < 3; ++axis) {
      grid.data<float>()[3 * element + axis] =
          static_cast<float>((2 * std::clamp(position[axis], 0.0, size[axis] - 1) + 1) / size[axis] - 1);
    }
  });
  // Frames become channels, so that they share one grid.
  const auto merged = [](const Tensor& image) {
    return image.reshape({1, image.extent(frame_axis) * image.extent(channel_axis), image.extent(z_axis),
                          image.extent(y_axis), image.extent(x_axis)});
  };
  how.offload->run(GridSample{merged(from),
                              grid,
                              blends(how.interpolation) ? GridMode::linear : GridMode::nearest,
                              GridPadding::border,
                              false,
                              {},
                              merged(to)});
}

}  // namespace

SourcePtr offloaded_sampling(const SourcePtr& input, const ImageInfo& output,
                             const std::array<Sampling, 3>& samplings, const Regridding& how) {
  require_operator_for(how, std::ranges::any_of(samplings, [](const Sampling& axis) {
                         return axis.step > 1 + 1e-8 && axis.input_size > 1;
                       }));
  const bool linear = blends(how.interpolation);
  return in_float32(input, output, linear, *how.offload, [&](const Tensor& from, const Tensor& to) {
    if (std::ranges::all_of(samplings,
                            [&](const Sampling& axis) { return is_operators_grid(axis, linear); })) {
      return how.offload->run(Upsample{.mode = linear ? UpsampleMode::linear : UpsampleMode::nearest_exact,
                                       .axes = 3,
                                       .self = from,
                                       .output_size = spatial_size(to),
                                       .out = to});
    }
    std::array<std::vector<double>, 3> positions;
    for (int axis = 0; axis < 3; ++axis) {
      const AxisMap nearest = nearest_map(samplings[axis]);
      for (Index i = 0; i < samplings[axis].output_size; ++i) {
        positions[axis].push_back(linear ? samplings[axis].position(i)
                                         : static_cast<double>(nearest.taps(i).begin));
      }
    }
    sample_grid(from, to, how, [&](const Index3& voxel) {
      return Vec3{positions[0][voxel[0]], positions[1][voxel[1]], positions[2][voxel[2]]};
    });
  });
}

SourcePtr offloaded_warp(const SourcePtr& input, const ImageInfo& output, const Regridding& how) {
  const Geometry placement = warp_placement(input->info(), output);
  const std::array<bool, 3> down = ties_down(input->info());
  require_operator_for(how, std::ranges::max(footprint(placement, output.size)) > 1);
  const auto fill = static_cast<float>(how.fill);
  if (fill != how.fill && !holds_exactly(DType::float32, output.dtype))
    decline("float32 does not hold the fill value");
  const bool linear = blends(how.interpolation);
  const Vec3 size = to_vec3(input->info().size);
  return in_float32(input, output, linear, *how.offload, [&](const Tensor& from, const Tensor& to) {
    sample_grid(from, to, how, [&](const Index3& voxel) {
      Vec3 position = placement.to_world(to_vec3(voxel));
      for (int axis = 0; axis < 3 && !linear; ++axis)
        position[axis] = std::floor(position[axis] + (0.5 + (down[axis] ? -1e-8 : 1e-8)));
      return position;
    });
    // The edge is repeated for half a voxel and the fill lies beyond, which is none of the operator's
    // paddings.
    const Index volume = element_count(spatial_size(to));
    const Index all = to.count();
    for_each_voxel(to, how.offload->context, [&](const Index3& voxel, Index element) {
      const Vec3 position = placement.to_world(to_vec3(voxel));
      const auto outside = [&](int axis) {
        return std::abs(position[axis] - (size[axis] - 1) / 2) > size[axis] / 2 + edge_tolerance;
      };
      if (!outside(0) && !outside(1) && !outside(2)) return;
      for (; element < all; element += volume) to.data<float>()[element] = fill;
    });
  });
}

}  // namespace voxscope
