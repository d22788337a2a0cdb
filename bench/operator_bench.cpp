// The tensor operators. cases.py names each case and holds its peers from Python.

#include "bench/peers.h"
#include "ops/cpu/cpu_backend.h"

namespace voxscope::bench {
namespace {

using enum UpsampleMode;

const Shape small_cube{1, 1, 192, 192, 192};
const Shape large_cube{1, 1, 384, 384, 384};
const Shape ct{1, 1, 120, 512, 512};
const Shape fine_ct{1, 1, 300, 359, 359};
const Shape pooled{1, 1, 48, 200, 200};

using MakeCall = std::function<Call(const Tensor& input, const Tensor& output)>;

Shape spatial(const Shape& shape) {
  return {shape.begin() + 2, shape.end()};
}

Compute into(const Shape& shape, const MakeCall& make) {
  return [=](const Tensor& input) {
    Tensor output(input.dtype(), shape);
    execute(cpu_backend(), make(input, output));
    return output;
  };
}

Case on_noise(const std::string& name, const Shape& from, const Shape& to, const MakeCall& make,
              DType dtype = DType::float32) {
  return {name, [=] { return noise(from, dtype, 1); }, into(to, make)};
}

Case beside(const std::string& name, const Peer& peer, Case contest) {
  contest.peers[name] = peer;
  return contest;
}

Case with_indices(Case contest) {
  contest.index_bytes = sizeof(Index);
  return contest;
}

MakeCall upsample(UpsampleMode mode) {
  return [=](const Tensor& input, const Tensor& output) {
    return Upsample{mode, 3, input, spatial(output.shape()), false, {}, {}, output};
  };
}

MakeCall backward(UpsampleMode mode) {
  return [=](const Tensor& input, const Tensor& output) {
    return UpsampleBackward{mode, 3, input, spatial(input.shape()), output.shape(), false, {}, {}, output};
  };
}

Call trilinear_channels_last(const Tensor& input, const Tensor& output) {
  const Shape size{output.shape().begin() + 1, output.shape().end() - 1};
  return Upsample{linear, 3, input, size, false, {}, {Layout::ndhwc, Layout::ndhwc}, output};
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

// The first axis that is longer than 1 grows.
Shape tenfold(Shape shape) {
  const auto axis = std::ranges::find_if(shape, [](Index extent) { return extent > 1; });
  if (axis != shape.end()) *axis *= 10;
  return shape;
}

void add_tenfold(const std::string& name, const Shape& from, const Shape& to, const MakeCall& make) {
  const auto prepare = [=](const Shape& input, const Shape& output) {
    return [=] { return [values = noise(input), compute = into(output, make)] { compute(values); }; };
  };
  add("tenfold/" + name + "/voxscope", prepare(tenfold(from), tenfold(to)));
  add("tenfold/" + name + "/usual", prepare(from, to));
}

const bool registered = [] {
  add(beside("VTK", vtk_linear(), on_noise("op/trilinear_cube", small_cube, large_cube, upsample(linear))));
  add(beside("VTK", vtk_linear(), on_noise("op/trilinear_ct", ct, fine_ct, upsample(linear))));
  add(beside("OpenCV", opencv_linear(),
             on_noise("op/bilinear", {1, 1, 1, 2048, 2048}, {1, 1, 1, 6000, 6000}, upsample(linear))));
  add(on_noise("op/nearest", small_cube, large_cube, upsample(nearest)));
  add(on_noise("op/trilinear_backward", large_cube, small_cube, backward(linear)));
  add(on_noise("op/nearest_backward", large_cube, small_cube, backward(nearest)));
  add(on_noise("op/average_pool", ct, pooled, average_pool));
  add(with_indices(on_noise("op/max_pool", ct, pooled, max_pool)));
  add(on_noise("op/variance_all", spatial(ct), {}, variance({})));
  add(on_noise("op/variance_z", spatial(ct), {512, 512}, variance({0})));
  add(on_noise("op/variance_x", spatial(ct), {120, 512}, variance({2})));
  add(on_noise("op/median_all", {element_count(ct)}, {}, median));
  add(with_indices(on_noise("op/median_z", spatial(ct), {512, 512}, median)));
  add(on_noise("op/divergence", {2, element_count(ct)}, {1}, summed_divergence));
  add(on_noise("op/float16", ct, fine_ct, upsample(linear), DType::float16));
  add(on_noise("op/channels_last", {1, 64, 64, 64, 16}, {1, 128, 128, 128, 16}, trilinear_channels_last));

  add_tenfold("trilinear", ct, fine_ct, upsample(linear));
  add_tenfold("average_pool", ct, pooled, average_pool);
  add_tenfold("variance", spatial(ct), {}, variance({}));
  add_tenfold("median", {element_count(ct)}, {}, median);
  return true;
}();

}  // namespace
}  // namespace voxscope::bench
