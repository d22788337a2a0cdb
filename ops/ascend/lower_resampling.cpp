// Resampling and pooling: by the operator whose grid it is, and else by GridSampler3D.

#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "core/data/image.h"
#include "ops/ascend/lowered_calls.h"

namespace voxscope::ascend {
namespace {

Shape spatial_size(const Tensor& tensor) {
  return {tensor.shape().end() - 3, tensor.shape().end()};
}

// `work` gets both as float32, with the five image axes.
void in_float32(const Tensor& input, const Tensor& output, const Lowering& on,
                const std::function<void(const Tensor& from, const Tensor& to)>& work) {
  // With room for a grid of positions, and for the emulator's copies.
  on.context.require_memory(
      16 * static_cast<double>(input.count()) + 48 * static_cast<double>(output.count()),
      "computing the whole image at once");
  const auto with_all_axes = [](const Tensor& tensor) {
    return tensor.rank() == image_rank ? tensor : tensor.insert_axis(0).insert_axis(0);
  };
  const bool direct = output.dtype() == DType::float32 && output.is_contiguous();
  const Tensor result = direct ? output : Tensor(DType::float32, output.shape());
  work(with_all_axes(on.as(DType::float32, input)), with_all_axes(result));
  if (!direct) on.cast(result, output);
}

// The operator picks in float32, so it is asked what it would pick.
bool is_operators_grid(const Sampling& sampling, const AxisMap& wanted, bool linear) {
  if (linear) {
    const double step = static_cast<double>(sampling.input_size) / static_cast<double>(sampling.output_size);
    return std::ranges::all_of(std::array<Index, 2>{0, sampling.output_size - 1}, [&](Index output) {
      return std::abs(sampling.position(output) - ((static_cast<double>(output) + 0.5) * step - 0.5)) < 1e-6;
    });
  }
  const AxisMap picked =
      upsample_map({UpsampleMode::nearest_exact, sampling.input_size, sampling.output_size}, DType::float32);
  for (Index output = 0; output < sampling.output_size; ++output) {
    if (wanted.taps(output) != picked.taps(output)) return false;
  }
  return true;
}

template <class Visit>
void for_each_voxel(const Tensor& volumes, const Context& context, const Visit& visit) {
  const Shape size = spatial_size(volumes);
  parallel_for(size[0] * size[1], context, [&](Index row) {
    for (Index x = 0; x < size[2]; ++x) visit(Index3{x, row % size[1], row / size[1]}, row * size[2] + x);
  });
}

// For nearest, `position_of` gives whole indices, so that no tie is left for the device to break.
template <class Position>
void sample_grid(const Tensor& from, const Tensor& to, bool linear, const Lowering& on,
                 const Position& position_of) {
  const Vec3 size = to_vec3({from.extent(x_axis), from.extent(y_axis), from.extent(z_axis)});
  if (std::ranges::max(size) > 1 << 20)
    decline("float32 positions cannot tell apart more than 2^20 voxels along an axis");
  const Tensor grid(DType::float32, {1, to.extent(z_axis), to.extent(y_axis), to.extent(x_axis), 3});
  for_each_voxel(to, on.context, [&](const Index3& voxel, Index element) {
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
  on.run(GridSample{.input = merged(from),
                    .grid = grid,
                    .mode = linear ? GridMode::linear : GridMode::nearest,
                    .padding = GridPadding::border,
                    .out = merged(to)});
}

void sample(const MapAxes& call, const SamplingRule& rule, const Tensor& from, const Tensor& to,
            const Lowering& on) {
  bool linear = rule.kernel->blends();
  if (std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        return is_operators_grid(rule.samplings[axis], call.maps[axis], linear);
      })) {
    return on.run(Upsample{.mode = linear ? UpsampleMode::linear : UpsampleMode::nearest_exact,
                           .axes = 3,
                           .self = from,
                           .output_size = spatial_size(to),
                           .out = to});
  }
  // Samples that all lie on voxels are picked, since a float32 position would blend in a little of the next.
  linear &= call.arithmetic != Arithmetic::copy;
  std::array<std::vector<double>, 3> positions;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index i = 0; i < call.maps[axis].output_size(); ++i)
      positions[axis].push_back(linear ? rule.samplings[axis].position(i)
                                       : static_cast<double>(call.maps[axis].taps(i).begin));
  }
  sample_grid(from, to, linear, on, [&](const Index3& voxel) {
    return Vec3{positions[0][voxel[0]], positions[1][voxel[1]], positions[2][voxel[2]]};
  });
}

Call upsampling(const UpsampleRule& rule, const Tensor& from, const Tensor& to) {
  if (!rule.backward)
    return Upsample{rule.mode, 3, from, spatial_size(to), rule.align_corners, rule.scales, {}, to};
  return UpsampleBackward{rule.mode,   3,  from, spatial_size(from), to.shape(), rule.align_corners,
                          rule.scales, {}, to};
}

}  // namespace

void lower(const MapAxes& call, const Lowering& on) {
  if (!call.whole) decline("the operators take whole volumes, and this is a part of one");
  in_float32(call.input, call.output, on, [&](const Tensor& from, const Tensor& to) {
    if (const auto* rule = std::get_if<SamplingRule>(&call.rule)) return sample(call, *rule, from, to, on);
    if (const auto* rule = std::get_if<UpsampleRule>(&call.rule)) return on.run(upsampling(*rule, from, to));
    if (!std::holds_alternative<AveragePoolRule>(call.rule))
      decline("CANN has no operator for these weights");
    on.run(AdaptiveAvgPool{3, from, spatial_size(to), {}, to});
  });
}

void lower(const SamplePoints& call, const Lowering& on) {
  const PointSampling& how = call.how;
  const bool linear = how.kernel->blends();
  const Index3& size = call.points.size;
  const Tensor output = call.output.reshape(call.points.listed ? Shape{1, 1, call.points.count()}
                                                               : Shape{size[2], size[1], size[0]});
  const auto position_of = [&](const Index3& voxel) {
    const Tensor& listed = call.points.listed;
    if (!listed) return call.points.placement.to_world(to_vec3(voxel) + to_vec3(call.points.corner));
    const double* x = listed.data<double>() + voxel[0];
    return Vec3{*x, x[listed.stride(0)], x[2 * listed.stride(0)]};
  };
  in_float32(call.input, output, on, [&](const Tensor& from, const Tensor& to) {
    sample_grid(from, to, linear, on, [&](const Index3& voxel) {
      Vec3 position = position_of(voxel);
      for (int axis = 0; axis < 3 && !linear; ++axis)
        position[axis] = std::floor(position[axis] + how.rounding(axis));
      return position - to_vec3(call.input_corner);
    });
  });
  // The edge is repeated for half a voxel and the fill lies beyond, which is none of the operator's paddings.
  visit_real(output.dtype(), [&]<class T>(T) {
    const T fill = *Tensor::of(output.dtype(), {}, {how.fill}).data<T>();
    for_each_voxel(output, on.context, [&](const Index3& voxel, Index element) {
      if (!is_inside(position_of(voxel), how.input_size)) output.data<T>()[element] = fill;
    });
  });
}

void lower(const WindowMax& call, const Lowering& on) {
  for (int axis = 0; axis < 3; ++axis) {
    const Index outputs = std::ssize(call.windows[axis]);
    if (call.windows[axis] != pool_windows(call.input.extent(tensor_axis(axis)), outputs, {0, outputs}))
      decline("CANN takes maxima only in the windows of adaptive pooling");
  }
  in_float32(call.input, call.output, on, [&](const Tensor& from, const Tensor& to) {
    on.run(AdaptiveMaxPool{
        3, from, spatial_size(to), {}, to, call.indices ? call.indices : Tensor(DType::int32, to.shape())});
  });
}

}  // namespace voxscope::ascend
