#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/compare/identify/candidates.h"
#include "ops/contract/axis_map.h"
#include "ops/resample/convention.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

using MapMaker = std::function<AxisMap(Index from, Index to)>;

// Keys' cubic with a = -0.75.
double sharp_cubic(double distance) {
  const double t = std::abs(distance);
  return t < 1 ? (1.25 * t - 2.25) * t * t + 1 : (t < 2 ? -0.75 * (((t - 5) * t + 8) * t - 4) : 0);
}

constexpr Kernel sharp_cubic_kernel{.radius = 2, .weight = sharp_cubic, .degree = 3};

enum class Edges { repeated, dropped, mirrored };

struct Interpolator {
  const Kernel* kernel;
  bool antialias = false;
  Edges edges = Edges::repeated;
  bool align_corners = false;

  AxisMap operator()(Index from, Index to) const {
    if (from == to) return AxisMap::identity(from);
    const double step = align_corners
                            ? static_cast<double>(from - 1) / static_cast<double>(std::max<Index>(1, to - 1))
                            : static_cast<double>(from) / static_cast<double>(to);
    const Sampling sampling{from, to, align_corners ? 0 : (step - 1) / 2, step};
    if (edges == Edges::repeated) return kernel_map(*kernel, sampling, antialias);
    AxisMap map(from);
    std::vector<double> weights;
    for (Index i = 0; i < to; ++i) {
      // A kernel that is widened at all has no weight outside the input.
      const Index first = edges == Edges::dropped ? kernel_taps(*kernel, sampling.position(i),
                                                                std::max(step, 1 + 1e-9), from, weights)
                                                  : mirrored_taps(sampling.position(i), from, weights);
      map.append(first, weights);
    }
    return map;
  }

  Index mirrored_taps(double position, Index size, std::vector<double>& weights) const {
    const auto reach = static_cast<Index>(kernel->radius);
    const auto middle = static_cast<Index>(std::floor(position));
    const Index first = std::max<Index>(0, middle - reach - 1);
    const Index period = std::max<Index>(1, 2 * size - 2);
    weights.assign(std::min(size, middle + reach + 2) - first, 0);
    for (Index tap = middle - reach + 1; tap <= middle + reach; ++tap) {
      const Index folded = std::abs(tap) % period;
      weights[std::min(folded, period - folded) - first] +=
          kernel->weight(static_cast<double>(tap) - position);
    }
    return first;
  }
};

struct NamedInterpolator {
  Operation operation;
  Interpolator interpolator;
};

std::vector<NamedInterpolator> interpolators() {
  using enum Edges;
  return {
      {{"cubic", "cubic with a = -0.75", {"PyTorch interpolate(mode=\"bicubic\")", "OpenCV INTER_CUBIC"}},
       {&sharp_cubic_kernel}},
      {{"cubic-align-corners",
        "cubic with a = -0.75 and align_corners",
        {"PyTorch interpolate(mode=\"bicubic\", align_corners=True)"}},
       {.kernel = &sharp_cubic_kernel, .align_corners = true}},
      {{"cubic-antialias",
        "cubic with a = -0.5 and anti-aliasing",
        {"Pillow BICUBIC", "PyTorch interpolate(mode=\"bicubic\", antialias=True)"}},
       {&cubic_kernel, true, dropped}},
      {{"cubic-antialias",
        "cubic with a = -0.5 and anti-aliasing, and repeated edges",
        {"Voxscope resample, cubic"}},
       {&cubic_kernel, true}},
      {{"catmull-rom", "cubic with a = -0.5", {"Voxscope resample, cubic without anti-aliasing"}},
       {&cubic_kernel}},
      {{"lanczos", "Lanczos with three lobes", {"Pillow LANCZOS"}}, {&lanczos_kernel, true, dropped}},
      {{"lanczos", "Lanczos with three lobes and repeated edges", {"Voxscope resample, lanczos"}},
       {&lanczos_kernel, true}},
      {{"lanczos",
        "Lanczos with three lobes and no anti-aliasing",
        {"Voxscope resample, lanczos without anti-aliasing"}},
       {&lanczos_kernel}},
      {{"bspline",
        "a cubic B-spline",
        {"SciPy ndimage.zoom(order=3, mode=\"nearest\", grid_mode=True)", "Voxscope resample, bspline"}},
       {&bspline_kernel}},
      {{"bspline", "a cubic B-spline with anti-aliasing", {"Voxscope resample, bspline"}},
       {&bspline_kernel, true}},
      {{"bspline",
        "a cubic B-spline with mirrored edges",
        {"ITK BSplineInterpolateImageFunction",
         "SciPy ndimage.zoom(order=3, mode=\"mirror\", grid_mode=True)"}},
       {&bspline_kernel, false, mirrored}},
      {{"bspline-align-corners", "a cubic B-spline with align_corners", {"SciPy ndimage.zoom(order=3)"}},
       {&bspline_kernel, false, mirrored, true}},
  };
}

void append_mean(AxisMap& map, Index begin, Index end, Index divisor) {
  map.append(begin, std::vector(end - begin, 1 / static_cast<double>(divisor)));
}

// Adaptive pooling whose windows end where the next begin, instead of at the next whole voxel.
AxisMap floored_windows(Index from, Index to) {
  AxisMap map(from);
  for (Index i = 0; i < to; ++i) {
    const Index begin = i * from / to;
    const Index end = std::max(begin + 1, (i + 1) * from / to);
    append_mean(map, begin, end, end - begin);
  }
  return map;
}

struct PoolWindow {
  Index kernel = 1;
  Index stride = 1;
  Index padding = 0;
  bool counts_padding = false;

  // With or without ceil_mode.
  bool gives(Index from, Index to) const {
    const Index room = from + 2 * padding - kernel;
    return room >= 0 && (to - 1 == room / stride ||
                         (to - 1 == divide_up(room, stride) && (to - 1) * stride < from + padding));
  }

  // An axis that keeps its size although the window would change it is not pooled.
  AxisMap operator()(Index from, Index to) const {
    if (from == 1 || !gives(from, to)) return AxisMap::identity(from);
    AxisMap map(from, counts_padding ? AxisMap::Total::any : AxisMap::Total::one);
    for (Index i = 0; i < to; ++i) {
      const Index start = i * stride - padding;
      const Index begin = std::max<Index>(0, start);
      const Index end = std::min(from, start + kernel);
      append_mean(map, begin, end,
                  counts_padding ? std::min(from + padding, start + kernel) - start : end - begin);
    }
    return map;
  }
};

std::vector<PoolWindow> pool_windows_between(const Index3& from, const Index3& to) {
  constexpr Index widest = 8;
  std::vector<PoolWindow> windows;
  for (Index kernel = 2; kernel <= widest; ++kernel) {
    for (Index stride = 1; stride <= widest; ++stride) {
      for (Index padding = 0; 2 * padding <= kernel; ++padding) {
        const PoolWindow window{kernel, stride, padding};
        const auto fits = [&](Index before, Index after) {
          return before == after || (before > 1 && window.gives(before, after));
        };
        if (window.gives(from[0], to[0]) && std::ranges::equal(from, to, fits)) windows.push_back(window);
      }
    }
  }
  return windows;
}

class Candidates {
 public:
  Candidates(SourcePtr input, const ImageInfo& output) : input_(std::move(input)), size_(output.size) {}

  void add(Operation operation, const MapMaker& maker, bool takes_largest = false) {
    list.push_back({std::move(operation), [=, input = input_, size = size_] {
                      AxisMaps maps;
                      for (int axis = 0; axis < 3; ++axis)
                        maps[axis] = maker(input->info().size[axis], size[axis]);
                      ImageInfo info = input->info();
                      info.size = size;
                      if (takes_largest) return maximised_source(input, info, std::move(maps));
                      info.dtype =
                          holds_exactly(DType::float32, info.dtype) ? DType::float32 : DType::float64;
                      return mapped_source(input, info, std::move(maps));
                    }});
  }

  void add_backward(const Operation& forward, const MapMaker& maker) {
    add({forward.id + "-backward",
         "the backward pass of " + forward.title,
         {"The gradient of " + forward.libraries.front()}},
        [maker](Index from, Index to) { return maker(to, from).transposed(); });
  }

  void add_pools(PoolWindow window) {
    const std::string shape =
        text("kernel {}, stride {} and padding {}", window.kernel, window.stride, window.padding);
    const std::vector<std::pair<std::string, Index>> parameters{
        {"kernel", window.kernel}, {"stride", window.stride}, {"padding", window.padding}};
    add({"max-pool-window", "max pooling with " + shape, {"PyTorch max_pool"}, {}, parameters}, window, true);
    add({"avg-pool-window",
         text("average pooling with {}{}", shape, window.padding > 0 ? ", which is not counted" : ""),
         {"PyTorch avg_pool(count_include_pad=False)"},
         {},
         parameters},
        window);
    window.counts_padding = true;
    if (window.padding > 0)
      add({"avg-pool-padded",
           text("average pooling with {}, which counts as zeros", shape),
           {"PyTorch avg_pool"},
           {},
           parameters},
          window);
  }

  std::vector<Candidate> list;

 private:
  SourcePtr input_;
  Index3 size_;
};

}  // namespace

std::vector<Candidate> resizing_candidates(const SourcePtr& input, const ImageInfo& output) {
  Candidates candidates(input, output);
  if (input->info().size != output.size) {
    const std::vector<NamedInterpolator> kernels = interpolators();
    for (const auto& [operation, interpolator] : kernels) candidates.add(operation, interpolator);
    candidates.add({"avg-pool-floor",
                    "adaptive average pooling whose windows' ends are rounded down",
                    {"No library: PyTorch rounds them up"}},
                   floored_windows);
    candidates.add({"max-pool-floor",
                    "adaptive max pooling whose windows' ends are rounded down",
                    {"No library: PyTorch rounds them up"}},
                   floored_windows, true);
    for (const Convention convention : all_conventions) {
      if (convention == Convention::max_pool) continue;
      candidates.add_backward({name(convention), title(convention), libraries_using(convention)},
                              [convention](Index from, Index to) { return axis_map(convention, from, to); });
    }
    for (const auto& [operation, interpolator] : kernels | std::views::take(3))
      candidates.add_backward(operation, interpolator);
  }
  for (const PoolWindow& window : pool_windows_between(input->info().size, output.size))
    candidates.add_pools(window);
  return std::move(candidates.list);
}

}  // namespace voxscope
