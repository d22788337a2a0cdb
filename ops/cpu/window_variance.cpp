// Along each axis in turn, the moments of two runs are merged into those of a run twice as long, so the time
// grows with the logarithm of the window's side. Nothing is ever taken out of a sum: no digits cancel, a NaN
// stays in its own windows, and a result does not depend on where its box began.

#include <algorithm>
#include <bit>

#include "ops/cpu/flat.h"
#include "ops/cpu/rows.h"
#include "ops/cpu/window_rows.h"
#include "ops/cpu/windows.h"

namespace voxscope::cpu {
namespace {

class MomentStore {
 public:
  explicit MomentStore(Index count) : doubles_(DType::float64, {2, count}) {}
  MomentRows rows() const { return {doubles_.data<double>(), doubles_.data<double>() + doubles_.stride(0)}; }

 private:
  Tensor doubles_;
};

/// A window's side, in sets of `values` values that lie `step` apart.
struct Side {
  Index sets;
  Index step;
  Index values;
};

// Merges the side that starts at each of the first `count` sets. `room` is as long as `sets`, and may be
// `to`.
void merge_sides(MomentRows sets, const Side& side, Index count, MomentRows room, MomentRows to) {
  if (side.sets == 1) {
    std::copy_n(sets.means, count, to.means);
    std::copy_n(sets.squares, count, to.squares);
  }
  MomentRows runs = sets;
  Index length = 1;
  const auto extend = [&](MomentRows by, Index added) {
    const Index missing = side.sets - length - added;
    merge_moments(runs, length * side.values, by + length * side.step, added * side.values,
                  count + missing * side.step, missing == 0 ? to : room);
    runs = room;
    length += added;
  };
  for (int bit = std::bit_width(static_cast<std::uint64_t>(side.sets)) - 2; bit >= 0; --bit) {
    extend(runs, length);
    if ((side.sets >> bit) % 2 == 1) extend(sets, 1);
  }
}

// The pass along z comes first, since a slab has more planes of input than of output.
void merge_along_z(const Tensor& block, Index side, MomentRows planes) {
  const Index depth = block.extent(z_axis);
  const Index area = block.extent(y_axis) * block.extent(x_axis);
  const Index columns = std::min(area, std::max<Index>(32, run_length / 2 / depth / 8 * 8));
  const Flat plane(block, {y_axis, image_rank});
  const MomentStore single(depth * columns);
  const MomentStore room(depth * columns);
  std::fill_n(single.rows().squares, depth * columns, 0);
  RawRun raw;
  for (const Span& run : pieces({0, area}, columns)) {
    for (Index z = 0; z < depth; ++z) {
      widen_row(block.dtype(), plane.read(run, raw, z * block.stride(z_axis)), run.size(),
                single.rows().means + z * run.size());
    }
    merge_sides(single.rows(), {side, run.size(), 1}, (depth - side + 1) * run.size(), room.rows(),
                room.rows());
    for (Index z = 0; z <= depth - side; ++z) {
      const MomentRows from = room.rows() + z * run.size();
      std::copy_n(from.means, run.size(), planes.means + z * area + run.begin);
      std::copy_n(from.squares, run.size(), planes.squares + z * area + run.begin);
    }
  }
}

void measure_box(const Tensor& block, const Shape& window, double divisor, const Tensor& output) {
  const Index width = block.extent(x_axis);
  const Index area = block.extent(y_axis) * width;
  const MomentStore planes(output.extent(z_axis) * area);
  merge_along_z(block, window[z_axis], planes.rows());

  // A plane is merged as one long row. What that leaves between the ends of the output's rows is not used.
  const MomentStore room(area);
  const Flat written(output);
  const Index count = output.extent(y_axis) * width;
  const Index margin = window[x_axis] - 1;
  Span row{0, width - margin};
  for (Index z = 0; z < output.extent(z_axis); ++z) {
    const MomentRows plane = planes.rows() + z * area;
    merge_sides(plane, {window[y_axis], width, window[z_axis]}, count, room.rows(), room.rows());
    merge_sides(room.rows(), {window[x_axis], 1, window[z_axis] * window[y_axis]}, count - margin, plane,
                plane);
    finish_variances(plane, count - margin, divisor);
    for (Index start = 0; start < count; start += width, row = {row.end, row.end + row.size()})
      written.write_wide(row, plane.squares + start);
  }
}

}  // namespace

void window_variance(const Tensor& block, const Shape& window, Index correction, const Tensor& output,
                     const Context& context) {
  const Index count = element_count(window);
  // A box should stay in the cache, and yet be several windows wide.
  const Index most_inputs = std::clamp<Index>(64 * count, 1 << 17, 1 << 21);
  const std::vector<Region> boxes = window_boxes(whole(output.shape()), window, most_inputs, run_length);
  parallel_for(std::ssize(boxes), context, [&](Index i) {
    measure_box(block.crop(inputs_of(boxes[i], window)), window, static_cast<double>(count - correction),
                output.crop(boxes[i]));
  });
}

}  // namespace voxscope::cpu
