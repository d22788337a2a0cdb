#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/compare/identify/candidates.h"
#include "ops/contract/axis_map.h"
#include "ops/resample/convention.h"
#include "ops/sources/piecewise.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

using MapMaker = std::function<AxisMap(Index from, Index to)>;

MapMaker maker_of(const NamedMethod& method) {
  return [how = method.how](Index from, Index to) { return how.map(from, to); };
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

  // Pillow stores 8 bits after the pass along x, which clips its overshoot.
  void add_in_two_passes(const NamedMethod& method) {
    list.push_back({operation_of(method), [how = method.how, input = input_, size = size_] {
                      SourcePtr result = input;
                      for (const int pass : {0, 1, 2}) {
                        ImageInfo info = result->info();
                        AxisMaps maps;
                        for (int axis = 0; axis < 3; ++axis)
                          maps[axis] = how.map(info.size[axis], axis == pass ? size[axis] : info.size[axis]);
                        info.size[pass] = size[pass];
                        if (pass > 0) info.dtype = DType::float32;
                        result = mapped_source(result, info, maps);
                      }
                      return result;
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

Operation operation_of(const NamedMethod& method) {
  return {method.id, method.title, method.libraries};
}

std::vector<Candidate> sampling_candidates(const SourcePtr& input, const SourcePtr& grid,
                                           const Context& context) {
  const auto whole = [&](const SourcePtr& image) {
    return read_whole(*cast_source(image, float_holding(input->info().dtype)), image->info().region(),
                      context)
        .contiguous();
  };
  std::vector<Candidate> list;
  constexpr std::array modes{"bilinear", "nearest"};
  constexpr std::array paddings{"zeros", "border", "reflection"};
  GridSample call{whole(input), whole(grid)};
  for (const auto [mode, padding, corners] :
       std::views::cartesian_product(std::array{0, 1}, std::array{0, 1, 2}, std::array{0, 1})) {
    call = {call.input, call.grid, static_cast<GridMode>(mode), static_cast<GridPadding>(padding),
            corners == 1};
    const std::string arguments = text("mode={:?}, padding_mode={:?}, align_corners={}", modes[mode],
                                       paddings[padding], corners == 1 ? "True" : "False");
    list.push_back(
        {{text("grid-{}-{}{}", modes[mode], paddings[padding], corners == 1 ? "-align-corners" : ""),
          "grid sampling with " + arguments,
          {text("PyTorch grid_sample({})", arguments)}},
         [call, context] {
           GridSample own = call;
           own.out = Tensor(call.input.dtype(), output_shape(call));
           dispatch(own, context);
           return array_source(image_of(own.out));
         }});
  }
  return list;
}

std::vector<Candidate> resizing_candidates(const SourcePtr& input, const ImageInfo& output) {
  Candidates candidates(input, output);
  if (input->info().size != output.size) {
    const auto kernels = catalogue() | std::views::drop(all_conventions.size());
    for (const NamedMethod& method : kernels) {
      candidates.add(operation_of(method), maker_of(method));
      if (input->info().dtype == DType::uint8 && method.libraries[0].starts_with("Pillow"))
        candidates.add_in_two_passes(method);
    }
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
      candidates.add_backward(operation_of(row_of(convention)),
                              [convention](Index from, Index to) { return axis_map(convention, from, to); });
    }
    for (const NamedMethod& method : kernels | std::views::take(3))
      candidates.add_backward(operation_of(method), maker_of(method));
  }
  for (const PoolWindow& window : pool_windows_between(input->info().size, output.size))
    candidates.add_pools(window);
  return std::move(candidates.list);
}

}  // namespace voxscope
