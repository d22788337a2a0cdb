#include "ops/devices/ascend/step_samples.h"

#include "core/data/image.h"

namespace voxscope::ascend {
namespace {

constexpr DType f32 = DType::float32;

DType blend_of(DType dtype) {
  return holds_exactly(f32, dtype) ? f32 : DType::float64;
}

PreparedCall on_tables(const Tensor& volume) {
  SamplingRule rule{.antialias = false};
  AxisMaps maps;
  Shape shape = volume.shape();
  for (int axis = 0; axis < 3; ++axis) {
    Index& size = shape[tensor_axis(axis)];
    rule.samplings[axis] = {size, size * 4 / 3, -0.2, 0.7};
    maps[axis] = kernel_map(linear_kernel, rule.samplings[axis], false);
    size = maps[axis].output_size();
  }
  const Tensor out(blend_of(volume.dtype()), shape);
  return {
      MapAxes{volume, out, maps, arithmetic_for(maps, volume.dtype(), out.dtype()), Overflow::saturate, rule},
      {out}};
}

// Some of the points lie outside.
PreparedCall oblique(const Tensor& volume, const Kernel& kernel) {
  static const std::vector<double> polynomials = weight_polynomials(linear_kernel);
  const Index3 size{volume.extent(x_axis), volume.extent(y_axis), volume.extent(z_axis)};
  const Geometry turned{.axes = {{{0.9, 0.31, 0.1}, {-0.3, 0.9, 0.07}, {-0.11, 0, 0.95}}},
                        .origin = {{1.2, -1.1, 0.3}}};
  const Tensor out(kernel.blends() ? blend_of(volume.dtype()) : volume.dtype(), {volume.count()});
  const PointSampling how{.kernel = &kernel,
                          .polynomials = polynomials,
                          .input_size = size,
                          .fill = 50,
                          .image_dtype = volume.dtype(),
                          .stored_dtype = out.dtype()};
  return {SamplePoints{
              volume.reshape({size[2], size[1], size[0]}), {}, {.size = size, .placement = turned}, how, out},
          {out}};
}

}  // namespace

std::vector<StepSample> step_samples(DType dtype, Index side) {
  const Shape shape{1, 1, side - 1, side, side + 1};
  const Tensor volume = sample_tensor({shape}, dtype);
  const Shape window{1, 1, 5, 5, 5};
  const Shape inner = stacked_windows(volume, window, {}).shape();
  const Tensor medians(dtype, inner);
  const Tensor variances(blend_of(dtype), inner);
  const Tensor mask(DType::uint8, shape);
  const RankRule middle = [](Index numbers) { return numbers / 2 + 1; };
  std::vector<StepSample> samples{
      {"resample by tables", volume, on_tables(volume)},
      {"resample oblique, linear", volume, oblique(volume, linear_kernel)},
      {"resample oblique, nearest", volume, oblique(volume, nearest_kernel)},
      {"kth in windows", volume, {WindowKth{volume, window, middle, medians}, {medians}}},
      {"variance in windows", volume, {WindowVar{volume, window, 1, variances}, {variances}}},
      {"select", volume, {IsInSet{volume, {3, 8, 21}, true, mask}, {mask}}}};
  if (is_integer(dtype) && size_of(dtype) <= 2) {
    // With ties, and beyond both ends of the 8-bit types.
    const Tensor halves = sample_tensor({shape, 20.5, -200}, f32);
    const Tensor stored(dtype, shape);
    samples.push_back({"round from float32", halves, {Cast{halves, stored}, {stored}}});
  }
  return samples;
}

}  // namespace voxscope::ascend
