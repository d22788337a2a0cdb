#include "ops/measure/similarity.h"

#include <algorithm>
#include <cmath>

#include "core/pipeline/tiled.h"
#include "ops/measure/content_meter.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

constexpr Index window = 7;

struct Sums {
  double squared_error = 0;
  double voxels = 0;
  double ssim = 0;
  double windows = 0;
};

// Padding and infinity become NaN, which spoils any window that holds it.
Tensor values_of(const Source& image, const Region& box, const Context& context) {
  const Tensor values(DType::float64, shape_of(box));
  dispatch(Cast{image.read(box, context), values}, context);
  const std::optional<Padding>& padding = image.info().meaning.padding;
  for (double& value : std::span(values.data<double>(), values.count())) {
    if (std::isinf(value) || (padding && padding->covers(value))) value = NAN;
  }
  return values;
}

// The mean of each whole window.
Tensor window_means(const Tensor& values, const Index3& sides, const Context& context) {
  AxisMaps maps;
  Shape shape = values.shape();
  for (int axis = 0; axis < 3; ++axis) {
    Index& extent = shape[tensor_axis(axis)];
    maps[axis] = AxisMap(extent);
    extent -= sides[axis] - 1;
    const std::vector<double> weights(sides[axis], 1 / static_cast<double>(sides[axis]));
    for (Index first = 0; first < extent; ++first) maps[axis].append(first, weights);
  }
  const Tensor means(DType::float64, shape);
  dispatch(MapAxes{values, means, maps, Arithmetic::float64}, context);
  return means;
}

// Over every whole window of two blocks.
void add_windows(const Tensor& a, const Tensor& b, const Index3& sides, double peak, Sums& sums,
                 const Context& context) {
  // The variances are only needed as a sum.
  const Tensor squares(DType::float64, a.shape());
  const Tensor products(DType::float64, a.shape());
  const double* x = a.data<double>();
  const double* y = b.data<double>();
  auto* square = squares.data<double>();
  auto* product = products.data<double>();
  for (Index i = 0, count = a.count(); i < count; ++i) {
    square[i] = x[i] * x[i] + y[i] * y[i];
    product[i] = x[i] * y[i];
  }
  const std::array means{window_means(a, sides, context), window_means(b, sides, context),
                         window_means(squares, sides, context), window_means(products, sides, context)};
  const auto voxels = static_cast<double>(sides[0] * sides[1] * sides[2]);
  const double unbiased = voxels / std::max(1.0, voxels - 1);
  const double c1 = std::pow(0.01 * peak, 2);
  const double c2 = std::pow(0.03 * peak, 2);
  const std::array mean{means[0].data<double>(), means[1].data<double>(), means[2].data<double>(),
                        means[3].data<double>()};
  for (Index i = 0, count = means[0].count(); i < count; ++i) {
    const double both = mean[0][i] * mean[1][i];
    const double each = mean[0][i] * mean[0][i] + mean[1][i] * mean[1][i];
    const double ssim = (2 * both + c1) * (2 * unbiased * (mean[3][i] - both) + c2) /
                        ((each + c1) * (unbiased * (mean[2][i] - each) + c2));
    if (std::isnan(ssim)) continue;
    sums.ssim += ssim;
    ++sums.windows;
  }
}

// The voxels of `box`, and the windows that start in it.
Sums sums_in(const Source& result, const Source& reference, const Region& box, double peak,
             const Context& context) {
  Region wider = box;
  Index3 sides{};
  bool has_windows = true;
  for (int axis = 0; axis < 3; ++axis) {
    const Index size = reference.info().size[axis];
    Span& span = wider[tensor_axis(axis)];
    sides[axis] = std::min(window, size);
    span.end = std::min(size, span.end + sides[axis] - 1);
    has_windows &= span.size() >= sides[axis];
  }
  const Tensor a = values_of(result, wider, context);
  const Tensor b = values_of(reference, wider, context);
  Sums sums;
  if (has_windows) add_windows(a, b, sides, peak, sums, context);
  const Tensor own_a = a.crop(relative_to(wider, box)).contiguous();
  const Tensor own_b = b.crop(relative_to(wider, box)).contiguous();
  const double* x = own_a.data<double>();
  const double* y = own_b.data<double>();
  for (Index i = 0, count = own_a.count(); i < count; ++i) {
    if (std::isnan(x[i] - y[i])) continue;
    sums.squared_error += (x[i] - y[i]) * (x[i] - y[i]);
    ++sums.voxels;
  }
  return sums;
}

}  // namespace

Similarity similarity_of(const SourcePtr& result, const SourcePtr& reference, const Context& context) {
  const ImageInfo& info = reference->info();
  ContentMeter census(info, {}, {.range = true});
  census.add(*reference, context);
  const double peak = census.highest() - census.lowest();
  const std::vector<Region> boxes = tiles_of(info.shape(), {1, 1, 32, 32, 256}, info.region());
  std::vector<Sums> found(boxes.size());
  parallel_for(std::ssize(boxes), context, [&](Index i) {
    found[i] = sums_in(*result, *reference, boxes[i], peak > 0 ? peak : 1, context);
  });
  Sums all;
  for (const Sums& sums : found) {
    all = {all.squared_error + sums.squared_error, all.voxels + sums.voxels, all.ssim + sums.ssim,
           all.windows + sums.windows};
  }
  const double rmse = std::sqrt(all.squared_error / all.voxels);
  return {rmse, rmse == 0 ? INFINITY : 20 * std::log10(peak / rmse), all.ssim / all.windows};
}

}  // namespace voxscope
