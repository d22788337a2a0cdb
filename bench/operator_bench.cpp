// `./dev peers` times PyTorch and NumPy on the same cases.

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "bench/cases.h"
#include "ops/cpu/cpu_backend.h"

namespace voxscope::bench {
namespace {

using enum UpsampleMode;

const Shape small_cube{1, 1, 192, 192, 192};
const Shape large_cube{1, 1, 384, 384, 384};
const Shape ct{1, 1, 120, 512, 512};
const Shape pooled{1, 1, 48, 200, 200};
const Shape picture{1, 1, 2048, 2048};
const Shape poster{1, 1, 6000, 6000};

// Makes a call from noise and a new float32 output.
using MakeCall = std::function<Call(const Tensor& input, const Tensor& output)>;

Shape spatial(const Shape& shape) {
  return {shape.begin() + 2, shape.end()};
}

// An int64 index beside each float32 makes 12 bytes.
void add_operator(const std::string& name, const Shape& from, const Shape& to, const MakeCall& make,
                  Index output_bytes = 4) {
  add(name + "/voxscope", [=] {
    return [=, input = noise(from)] { execute(cpu_backend(), make(input, Tensor(DType::float32, to))); };
  });
  add_memory_limit(name, 4 * element_count(from), output_bytes * element_count(to));
}

MakeCall upsample(UpsampleMode mode) {
  return [=](const Tensor& input, const Tensor& output) {
    return Upsample{mode, input.rank() - 2, input, spatial(output.shape()), false, {}, {}, output};
  };
}

MakeCall backward(UpsampleMode mode) {
  return [=](const Tensor& input, const Tensor& output) {
    return UpsampleBackward{mode, 3, input, spatial(input.shape()), output.shape(), false, {}, {}, output};
  };
}

MakeCall variance(const Shape& dims) {
  return [=](const Tensor& input, const Tensor& output) { return Var{input, dims, 1, false, output}; };
}

Call median(const Tensor& input, const Tensor& output) {
  return Kthvalue{input, input.extent(0) / 2, 0, false, output, Tensor(DType::int64, output.shape())};
}

Call average_pool(const Tensor& input, const Tensor& output) {
  return AdaptiveAvgPool{3, input, spatial(output.shape()), {}, output};
}

Call max_pool(const Tensor& input, const Tensor& output) {
  return AdaptiveMaxPool{3, input, spatial(output.shape()), {}, output, Tensor(DType::int64, output.shape())};
}

// The two halves of the input are self and target.
Call summed_divergence(const Tensor& input, const Tensor& output) {
  return KlDiv{input.slice(0, {0, 1}), input.slice(0, {1, 2}), Reduction::sum, false, output};
}

cv::Mat as_matrix(const Tensor& plane) {
  return {static_cast<int>(plane.extent(2)), static_cast<int>(plane.extent(3)), CV_32F, plane.address()};
}

// OpenCV writes into an output that is allocated as ours is, so page faults cost both the same.
Tensor resize_with_opencv(const Tensor& input) {
  Tensor output(DType::float32, poster);
  cv::Mat matrix = as_matrix(output);
  cv::resize(as_matrix(input), matrix, matrix.size(), 0, 0, cv::INTER_LINEAR);
  return output;
}

std::function<void()> prepare_opencv() {
  cv::setNumThreads(thread_count());
  const Tensor input = noise(picture);
  const Tensor ours(DType::float32, poster);
  execute(cpu_backend(), upsample(linear)(input, ours));
  if (!(cv::norm(as_matrix(ours), as_matrix(resize_with_opencv(input)), cv::NORM_INF) < 1e-3)) {
    throw std::runtime_error("OpenCV computes something else");
  }
  return [=] { resize_with_opencv(input); };
}

const bool registered = [] {
  add_operator("op/trilinear_192_to_384", small_cube, large_cube, upsample(linear));
  add_operator("op/trilinear_ct", ct, {1, 1, 300, 359, 359}, upsample(linear));
  add_operator("op/nearest_192_to_384", small_cube, large_cube, upsample(nearest));
  add_operator("op/trilinear_backward", large_cube, small_cube, backward(linear));
  add_operator("op/nearest_backward", large_cube, small_cube, backward(nearest));
  add_operator("op/average_pool", ct, pooled, average_pool);
  add_operator("op/max_pool", ct, pooled, max_pool, 12);
  add_operator("op/variance_all", spatial(ct), {}, variance({}));
  add_operator("op/variance_d", spatial(ct), {512, 512}, variance({0}));
  add_operator("op/variance_w", spatial(ct), {120, 512}, variance({2}));
  add_operator("op/median_all", {element_count(ct)}, {}, median, 12);
  add_operator("op/median_d", spatial(ct), {512, 512}, median, 12);
  add_operator("op/kl_div_sum", {2, element_count(ct)}, {1}, summed_divergence);
  add_operator("op/bilinear_2048_to_6000", picture, poster, upsample(linear));
  add("op/bilinear_2048_to_6000/opencv", prepare_opencv);
  return true;
}();

}  // namespace
}  // namespace voxscope::bench
