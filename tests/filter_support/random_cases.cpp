#include "tests/filter_support/random_cases.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/data/axis_order.h"

namespace voxscope::testing {
namespace {

// About the origin, so that all grids overlap.
Image sampled(const Index3& size, double spacing, DType dtype, const std::function<double(const Vec3&)>& at) {
  ImageInfo info{.size = size, .dtype = dtype, .oriented = true};
  for (int axis = 0; axis < 3; ++axis) {
    info.geometry.axes[axis][axis] = spacing;
    info.geometry.origin[axis] = -spacing * (size[axis] - 1) / 2;
  }
  Values values;
  for (Index i = 0; i < voxel_count(info.region()); ++i)
    values.push_back(
        at(info.geometry.to_world(to_vec3({i % size[0], i / size[0] % size[1], i / (size[0] * size[1])}))));
  return {info, Tensor::of(dtype, info.shape(), values)};
}

Image shuffled(Random& random, const Image& image) {
  std::array axes{0, 1, 2};
  std::ranges::shuffle(axes, random);
  const auto coin = [&] { return pick(random, 0, 1) == 1; };
  return materialize(*reordered(array_source(image), {axes, {coin(), coin(), coin()}}));
}

double label_at(const Vec3& world) {
  return length(world) > 6 ? 0 : (world[0] < 0 ? 10 : 20);
}

}  // namespace

double ramp_at(const Vec3& world) {
  return 200.3 + world[0] + 2 * world[1] - 3 * world[2];
}

std::vector<std::pair<std::string, Image>> random_subject(Random& random) {
  const Index3 size{pick(random, 20, 26), pick(random, 20, 26), pick(random, 20, 26)};
  const Image scan = sampled(size, 1, DType::float32, ramp_at);
  const Image labels = pick(random, 0, 1) == 1 ? sampled(size, 1, DType::uint8, label_at)
                                               : sampled({30, 31, 32}, 0.625, DType::uint8, label_at);
  return {{"image", shuffled(random, scan)},
          {"twin", shuffled(random, scan)},
          {"other", shuffled(random, sampled({23, 22, 21}, 1.75, DType::float32, ramp_at))},
          {"labels", as_labels(shuffled(random, labels))}};
}

std::string random_pipeline(Random& random, bool keeps_values) {
  const auto word = [&](const Words& words) { return pick_from(random, words); };
  Words steps{
      text(
          R"("resample", "parameters": {{"spacing": {}, "method": "{}", "label-method": "{}", "antialias": {}}})",
          word({"0.75", "1.25"}), keeps_values ? "linear" : word({"nearest", "linear", "bspline", "lanczos"}),
          word({"nearest", "vote"}), !keeps_values),
      R"("crop", "parameters": {"mask": "@labels"})", R"("reorient")",
      R"("pad", "parameters": {"multiple": 8})"};
  if (!keeps_values)
    steps.append_range(Words{R"("normalize")", R"("rescale", "parameters": {"to": [0, 1]})"});
  std::ranges::shuffle(steps, random);
  steps.resize(pick(random, 1, 4));
  return R"({"format": "voxscope-pipeline", "version": 1, "steps": [{"filter": )" +
         join(steps, R"(}, {"filter": )") + "}]}";
}

}  // namespace voxscope::testing
