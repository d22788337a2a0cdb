// Whole filters, on the kinds of image that people bring. cases.py names each case and holds its peers from
// Python.

#include <cmath>

#include "bench/peers.h"
#include "core/data/field_of_view.h"
#include "core/pipeline/evaluator.h"
#include "ops/filters/filters.h"
#include "ops/resample/regrid.h"

namespace voxscope::bench {
namespace {

using enum DType;
using Given = decltype(Settings::values);

const Shape ct{1, 1, 120, 512, 512};
const Shape head{1, 1, 181, 217, 181};
const Shape cube{1, 1, 192, 192, 192};

auto noise_of(DType dtype, const Shape& shape) {
  return [=] { return noise(shape, dtype, dtype == float32 ? 1 : (dtype == uint8 ? 255 : 4095)); };
}

// Wavy cells about as large as an atlas's regions. There are only eight labels, since the time of SimpleITK's
// vote grows with their number: 251 took it a minute and a half.
Tensor label_map(const Shape& shape) {
  Tensor labels(uint8, shape);
  const auto cell = [](Index along, Index across) {
    return static_cast<int>((along + 5 + 5 * std::sin(across / 9.0)) / 24);
  };
  auto* label = labels.data<std::uint8_t>();
  for (Index z = 0; z < shape[z_axis]; ++z) {
    for (Index y = 0; y < shape[y_axis]; ++y) {
      for (Index x = 0; x < shape[x_axis]; ++x)
        *label++ = cell(x, y) % 2 + cell(y, z) % 2 * 2 + cell(z, x) % 2 * 4;
    }
  }
  return labels;
}

// With what opening an image finds out about it.
SourcePtr as_opened(const Tensor& voxels, Kind kind = Kind::image) {
  Image image = image_of(voxels);
  image.info.kind = kind;
  image.info.meaning.may_have_nan = false;
  return array_source(image);
}

Compute filter(const std::string& id, const Given& settings, Kind kind = Kind::image) {
  return [=](const Tensor& input) {
    const SourcePtr result = Evaluator().apply({&filter_named(id), {settings}}, as_opened(input, kind)).image;
    return result->read(result->info().region(), {});
  };
}

// Few peers have anti-aliasing, and they all keep the dtype.
Compute linear_to(const Numbers& size, bool antialias = false) {
  return filter("resample", {{"size", size}, {"antialias", antialias}, {"dtype", "same"}});
}

Compute labels_to(const Numbers& size, const std::string& method) {
  return filter("resample", {{"size", size}, {"method", method}}, Kind::labels);
}

// Turned by about 12 degrees about each axis, so that most samples fall inside the cube.
Compute rotated(const Kernel* kernel) {
  return [=](const Tensor& input) {
    ImageInfo grid{.size = {256, 256, 256}, .dtype = input.dtype()};
    const Vec3 x = normalized({1, 0.2, -0.2});
    const Vec3 y = normalized(cross({0.2, -0.2, 1}, x));
    grid.geometry.axes = {0.75 * x, 0.75 * y, 0.75 * cross(x, y)};
    grid.geometry.origin = Vec3{95.5, 95.5, 95.5} - centre_of(grid);
    return regridded_source(as_opened(input), grid, {kernel})->read(grid.region(), {});
  };
}

Compute variance_within(double radius) {
  return filter("variance", {{"radius", Numbers{radius}}});
}

Compute median_within(double radius) {
  return filter("kth", {{"radius", Numbers{radius}}, {"percentile", 50.0}});
}

void add_local(Case contest) {
  contest.has_limit = false;
  add(contest);
}

const bool registered = [] {
  const auto photo = [] { return channels_last(noise({1, 3, 1, 3000, 4000}, uint8, 255)); };
  const auto atlas = [] { return label_map(head); };
  const auto atlas_cube = [] { return label_map(cube); };
  add({"resample/int16", noise_of(int16, ct), linear_to({359, 359, 300}), {{"VTK", vtk_linear()}}});
  add({"resample/uint8", noise_of(uint8, head), linear_to({362, 434, 362}), {{"VTK", vtk_linear()}}});
  add({"resample/odd", noise_of(float32, head), linear_to({241, 199, 307}), {{"VTK", vtk_linear()}}});
  add({"resample/frames", noise_of(float32, {200, 1, 36, 64, 64}), linear_to({96, 96, 54})});
  add({"resample/colour", photo, linear_to({5600, 4200, 1}), {{"OpenCV", opencv_linear()}}});
  add({"resample/shrink", noise_of(float32, ct), linear_to({64, 64, 15}, true)});
  add({"resample/shrink_colour", photo, linear_to({500, 375, 1}, true)});
  add({"resample/labels_nearest", atlas, labels_to({362, 434, 362}, "nearest")});
  add({"resample/labels_vote", atlas, labels_to({241, 289, 241}, "vote")});
  add({"resample/rotated_linear", noise_of(float32, cube), rotated(&linear_kernel)});
  add({"resample/rotated_nearest", atlas_cube, rotated(&nearest_kernel)});
  add({"resample/rotated_vote", atlas_cube, rotated(&vote_kernel)});
  add({"resample/rotated_bspline", noise_of(float32, cube), rotated(&bspline_kernel)});

  add_local({"local/variance_2", noise_of(int16, head), variance_within(2)});
  add_local({"local/variance_12", noise_of(int16, head), variance_within(12)});
  add_local({"local/median_1", noise_of(int16, head), median_within(1)});
  add_local({"local/median_2", noise_of(float32, {1, 1, 96, 96, 96}), median_within(2)});
  add_local({"local/median_8", noise_of(int16, {1, 1, 40, 40, 40}), median_within(8)});
  add_local({"local/median_picture",
             noise_of(uint8, {1, 1, 1, 2048, 2048}),
             median_within(10),
             {{"OpenCV", opencv_median(10)}}});
  return true;
}();

}  // namespace
}  // namespace voxscope::bench
