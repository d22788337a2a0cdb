// Guesses that the result holds the reference's values in another order in memory.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/base/text.h"
#include "ops/compare/causes/cause_search.h"
#include "ops/compare/judge/tensor_axes.h"

namespace voxscope {
namespace {

constexpr Index padding = -1;

// One axis of a stored array: its index times `step` is a part of the index along a logical axis.
struct StoredAxis {
  Index extent = 1;
  int logical = 0;
  Index step = 1;
};

// How an array of `shape` is laid out. It starts afresh after each `element_count(shape)` elements.
struct MemoryLayout {
  std::string name;
  Shape shape;
  std::vector<StoredAxis> stored;

  // The row-major position of the element that is stored at `offset`.
  Index element_at(Index offset) const {
    Position at{};
    for (const StoredAxis& axis : stored | std::views::reverse) {
      at[axis.logical] += offset % axis.extent * axis.step;
      offset /= axis.extent;
    }
    Index element = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (at[axis] >= shape[axis]) return padding;
      element = element * shape[axis] + at[axis];
    }
    return element;
  }

  Index offset_of(Index element) const {
    Position at{};
    for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
      at[axis] = element % shape[axis];
    Index offset = 0;
    for (const StoredAxis& axis : stored)
      offset = offset * axis.extent + at[axis.logical] / axis.step % axis.extent;
    return offset;
  }
};

void add_axis_orders(const ImageInfo& info, std::vector<MemoryLayout>& layouts) {
  const Shape shape = info.shape();
  std::vector<int> order;
  for (int axis = 0; axis < image_rank; ++axis) {
    if (shape[axis] > 1) order.push_back(axis);
  }
  while (std::ranges::next_permutation(order).found) {
    MemoryLayout layout{.shape = shape};
    std::vector<std::string> names;
    for (const int axis : order) {
      layout.stored.push_back({shape[axis], axis});
      names.push_back(axis_title(info, axis));
    }
    layout.name = "with its axes in the order " + join(names, ", ");
    layouts.push_back(std::move(layout));
  }
}

void add_blocked(const ImageInfo& info, std::vector<MemoryLayout>& layouts) {
  Shape shape = info.shape();
  const Index matrices = element_count(shape) / (shape[y_axis] * shape[x_axis]);
  if (info.channels == 1) std::swap(shape[channel_axis], shape[z_axis]);
  const auto [n, c, d, h, w] = std::array{shape[0], shape[1], shape[2], shape[3], shape[4]};
  for (const Index block : {16, 8, 32, 4}) {
    const StoredAxis outer{divide_up(c, block), 1, block};
    // Mostly padding would explain anything.
    if (4 * c >= block) {
      layouts.push_back({text("as {} with C0 = {}", d > 1 ? "NDC1HWC0" : "NC1HWC0", block),
                         shape,
                         {{n, 0}, {d, 2}, outer, {h, 3}, {w, 4}, {block, 1}}});
      layouts.push_back({text("with its channels in blocks of {}", block),
                         shape,
                         {{n, 0}, outer, {d, 2}, {h, 3}, {w, 4}, {block, 1}}});
    }
    if (2 * w >= block && h >= 8) {
      layouts.push_back(
          {text("as FRACTAL_NZ with N0 = {}", block),
           {matrices, h, w},
           {{matrices, 0}, {divide_up(w, block), 2, block}, {divide_up(h, 16) * 16, 1}, {block, 2}}});
    }
  }
}

void add_pitches(const Shape& shape, std::vector<MemoryLayout>& layouts) {
  Shape sizes;
  std::partial_sum(shape.rbegin(), shape.rend(), std::back_inserter(sizes), std::multiplies{});
  for (int level = 0; level < 3; ++level) {
    const Index unit = sizes[level];
    if (unit == 1 || (level > 0 && unit == sizes[level - 1])) continue;
    Shape pitches{unit + 1, unit + 2};
    for (Index alignment = 4; alignment <= 256; alignment *= 2) {
      const Index pitch = divide_up(unit, alignment) * alignment;
      if (pitch > unit && pitch <= 4 * unit && !std::ranges::contains(pitches, pitch))
        pitches.push_back(pitch);
    }
    for (int scope = level + 1; scope < image_rank; ++scope) {
      if (sizes[scope] == sizes[scope - 1]) continue;
      const Index count = sizes[scope] / unit;
      for (const Index pitch : pitches) {
        layouts.push_back({text("with {} of {} values at a pitch of {}",
                                std::array{"rows", "planes", "volumes"}[level], unit, pitch),
                           {count, unit},
                           {{count, 0}, {pitch, 1}}});
      }
    }
  }
}

// Each element comes from the row-major position that `from` gives. Padding may hold anything, so it takes
// the result's own value.
SourcePtr gathered(const CauseSearch& search, const Tensor& reference, std::function<Index(Index)> from) {
  ImageInfo info = search.result->info();
  info.dtype = DType::float64;
  const auto fill = [=, result = search.result, from = std::move(from)](
                        const Region& region, const Tensor& voxels, const Context& context) {
    const Shape strides = row_major_strides(result->info().shape());
    const Tensor own = result->read(region, context);
    Position at;
    std::ranges::transform(region, at.begin(), &Span::begin);
    do {
      for (at[x_axis] = region[x_axis].begin; at[x_axis] < region[x_axis].end; ++at[x_axis]) {
        Index element = from(std::inner_product(at.begin(), at.end(), strides.begin(), Index{0}));
        const Position local = inside(region, at);
        const Tensor& holder = element == padding ? own : reference;
        Position place = local;
        for (int axis = x_axis; &holder == &reference && axis >= 0; element /= reference.extent(axis--))
          place[axis] = element % reference.extent(axis);
        voxels.data<double>()[offset_of(voxels, local)] =
            ExactNumber::at(holder.dtype(), holder.address(offset_of(holder, place))).to_double();
      }
    } while (next_row(region, at));
  };
  return computed_source(info, fill);
}

}  // namespace

std::vector<Guess> other_layouts(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  const ImageInfo& info = search.reference->info();
  const Region all = search.result->info().region();
  const Index count = voxel_count(all);
  const bool fits = search.reference->is_in_memory() ||
                    4 * info.byte_size() <= static_cast<double>(search.context.memory_limit());
  // Another layout moves most values.
  const bool widespread = !comparison.same_shape || 10 * comparison.mismatches >= count;
  if (!fits || !widespread || count < 16 || count != voxel_count(info.region())) return {};
  const Tensor reference = search.reference->read(info.region(), search.context);

  std::vector<Guess> guesses;
  if (!comparison.same_shape) {
    guesses.push_back({{"layout"},
                       "giving the reference the result's shape, with no value moved",
                       gathered(search, reference, std::identity{}),
                       all});
  }
  std::vector<MemoryLayout> layouts;
  add_axis_orders(info, layouts);
  add_blocked(info, layouts);
  add_pitches(info.shape(), layouts);
  for (const MemoryLayout& layout : layouts) {
    const Index period = element_count(layout.shape);
    const auto guess = [&](const std::string& change, Index (MemoryLayout::*map)(Index) const) {
      const auto from = [=](Index position) {
        const Index found = (layout.*map)(position % period);
        return found == padding || found >= period ? padding : position - position % period + found;
      };
      guesses.push_back({{"layout"}, change + layout.name, gathered(search, reference, from), all});
    };
    guess("storing the reference ", &MemoryLayout::element_at);
    guess("reading the reference's bytes as if they were stored ", &MemoryLayout::offset_of);
  }
  return guesses;
}

}  // namespace voxscope
