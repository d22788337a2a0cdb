// A small box is sorted once, and a window then slides over its ranks, so the time grows with the window's
// face and not with its volume. The sort is stable, which gives ties the order that they have in every
// window.

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "ops/cpu/flat.h"
#include "ops/cpu/key_rows.h"
#include "ops/cpu/window_rows.h"
#include "ops/cpu/windows.h"

namespace voxscope::cpu {
namespace {

template <class Key>
struct Voxel {
  Key key;
  WindowIndex place;
};

template <class Key>
std::vector<Voxel<Key>> voxels_of(const Tensor& block) {
  const KeyFormat format(block.dtype());
  const Flat row(block, {x_axis, image_rank});
  std::vector<Voxel<Key>> voxels(block.count());
  auto voxel = voxels.begin();
  RawRun room;
  Run<Key> keys;
  for (Index z = 0; z < block.extent(z_axis); ++z) {
    for (Index y = 0; y < block.extent(y_axis); ++y) {
      const Index base = z * block.stride(z_axis) + y * block.stride(y_axis);
      make_keys(format, row.read({0, row.count()}, room, base), row.count(), keys.data());
      for (Index x = 0; x < row.count(); ++x) *voxel++ = {keys[x], place_of(x, y, z)};
    }
  }
  return voxels;
}

// Only the bits in which the keys differ are looked at: for a scan's integers that takes one or two passes.
template <class Key>
void radix_sort(std::vector<Voxel<Key>>& voxels) {
  Key low = voxels.front().key;
  Key high = low;
  for (const Voxel<Key>& voxel : voxels) {
    low = std::min(low, voxel.key);
    high = std::max(high, voxel.key);
  }
  const int bits = KeyRange{low, high}.shift(0);
  if (bits == 0) return;
  const auto digit_bits = static_cast<int>(divide_up(bits, divide_up(bits, 11)));
  std::vector<Voxel<Key>> sorted(voxels.size());
  for (int shift = 0; shift < bits; shift += digit_bits) {
    const auto digit = [=](const Voxel<Key>& voxel) {
      return (static_cast<std::uint64_t>(voxel.key) - static_cast<std::uint64_t>(low)) >> shift &
             ((1 << digit_bits) - 1);
    };
    std::vector<std::uint32_t> starts(std::size_t{1} << digit_bits);
    for (const Voxel<Key>& voxel : voxels) ++starts[digit(voxel)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Voxel<Key>& voxel : voxels) sorted[starts[digit(voxel)]++] = voxel;
    voxels.swap(sorted);
  }
}

Index3 xyz_of(const Shape& shape) {
  return {shape[x_axis], shape[y_axis], shape[z_axis]};
}

// How many of the voxels at `places` each position of the window holds, row-major.
std::vector<std::int32_t> count_in_windows(std::span<const WindowIndex> places, Index3 size,
                                           const Index3& window) {
  std::vector<std::int32_t> counts(size[0] * size[1] * size[2]);
  for (const WindowIndex place : places) counts[offset_of(place, {1, size[0], size[0] * size[1]})] = 1;
  Index stride = 1;
  for (int axis = 0; axis < 3; stride *= size[axis++]) {
    const Index length = std::exchange(size[axis], size[axis] - window[axis] + 1);
    std::vector<std::int32_t> sums(size[0] * size[1] * size[2]);
    for (Index line = 0; line < std::ssize(sums) / size[axis]; ++line) {
      const std::int32_t* from = &counts[line / stride * stride * length + line % stride];
      std::int32_t* to = &sums[line / stride * stride * size[axis] + line % stride];
      std::int32_t sum = 0;
      for (Index i = 0; i < length; ++i) {
        sum += from[i * stride] - (i < window[axis] ? 0 : from[(i - window[axis]) * stride]);
        if (i + 1 >= window[axis]) to[(i + 1 - window[axis]) * stride] = sum;
      }
    }
    counts = std::move(sums);
  }
  return counts;
}

std::vector<WindowIndex> select_in_box(const Tensor& block, const Shape& window, const RankRule& rule,
                                       Index outputs) {
  constexpr Index margin = RankedBlock::margin;
  std::vector<WindowIndex> places(block.count() + 2 * margin, RankedBlock::nowhere);
  Index numbers = block.count();
  visit_key(block.dtype(), [&]<class Key>(Key) {
    std::vector<Voxel<Key>> voxels = voxels_of<Key>(block);
    radix_sort(voxels);
    std::ranges::transform(voxels, places.begin() + margin, &Voxel<Key>::place);
    if (!is_floating(block.dtype())) return;
    numbers = std::ranges::lower_bound(voxels, KeyFormat(block.dtype()).nan(), {}, &Voxel<Key>::key) -
              voxels.begin();
  });
  std::vector<std::int32_t> ks(outputs, static_cast<std::int32_t>(rule(element_count(window))));
  if (numbers < block.count()) {
    ks = count_in_windows(std::span(places).subspan(margin, numbers), xyz_of(block.shape()), xyz_of(window));
    for (std::int32_t& k : ks) k = static_cast<std::int32_t>(rule(k));
  }
  std::vector<std::int32_t> ranks(places.size());
  const Index3 strides = xyz_of(row_major_strides(block.shape()));
  for (std::int32_t rank = 0; const WindowIndex place : std::span(places).subspan(margin, block.count()))
    ranks[margin + offset_of(place, strides)] = rank++;
  std::vector<WindowIndex> chosen(outputs);
  select_in_windows({xyz_of(block.shape()), &ranks[margin], &places[margin]}, xyz_of(window), ks.data(),
                    chosen.data());
  return chosen;
}

// Values are copied from the block, so they keep their bits.
void write_values(const std::vector<WindowIndex>& chosen, const Tensor& block, const Tensor& values) {
  const Flat written(values);
  const Index3 strides = xyz_of(block.strides());
  Run<Index> offsets;
  for (const Span& run : pieces({0, written.count()}, run_length)) {
    for (Index i = run.begin; i < run.end; ++i) offsets[i - run.begin] = offset_of(chosen[i], strides);
    written.write_picked(run, block, offsets.data());
  }
}

void write_indices(const std::vector<WindowIndex>& chosen, const Shape& window, const Tensor& indices) {
  const Flat written(indices);
  const Index3 strides = xyz_of(row_major_strides(window));
  const auto [width, height, depth] = xyz_of(indices.shape());
  Run<Index> positions;
  for (Index row = 0; row < height * depth; ++row) {
    for (Index x = 0; x < width; ++x)
      positions[x] = offset_of(chosen[row * width + x] - place_of(x, row % height, row / height), strides);
    written.write_indices({row * width, (row + 1) * width}, positions.data());
  }
}

}  // namespace

void window_kth(const Tensor& block, const Shape& window, const RankRule& rank, const Tensor& values,
                const Tensor& indices, const Context& context) {
  static_assert(widest_window <= RankedBlock::longest_side);
  // In a smaller box most of the sorting is of its rim, and in a larger one the walks get long.
  const Index most_inputs = std::clamp<Index>(16 * element_count(window), 1 << 12, 1 << 20);
  const std::vector<Region> boxes = window_boxes(whole((values ? values : indices).shape()), window,
                                                 most_inputs, RankedBlock::longest_side);
  parallel_for(std::ssize(boxes), context, [&](Index i) {
    const Tensor inputs = block.crop(inputs_of(boxes[i], window));
    const std::vector<WindowIndex> chosen = select_in_box(inputs, window, rank, voxel_count(boxes[i]));
    if (values) write_values(chosen, inputs, values.crop(boxes[i]));
    if (indices) write_indices(chosen, window, indices.crop(boxes[i]));
  });
}

}  // namespace voxscope::cpu
