// Sampling at positions, by GridSampler3D. A position is a term for its row plus a term for its column, so
// the host works out only those, and the device adds them up to the grid. Each listed point is a row by
// itself.

#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/devices/ascend/lowering.h"

namespace voxscope::ascend {
namespace {

constexpr DType f32 = DType::float32;
constexpr double farthest = 1 << 20;

struct Rows {
  Index width = 1;
  /// From one column to the next.
  Vec3 step{};
  /// The position of each row's first point, in the whole volume.
  std::vector<Vec3> starts;
  /// Each row's columns from `begins` up to `ends` lie inside the volume.
  std::vector<double> begins;
  std::vector<double> ends;
};

void add_row(const Vec3& start, const SamplePoints& call, Rows& rows) {
  double begin = 0;
  auto end = static_cast<double>(rows.width);
  for (int axis = 0; axis < 3; ++axis) {
    const AxisBounds inside = bounds_of(call.how.input_size[axis]);
    if (rows.step[axis] == 0) {
      if (!inside.holds(start[axis])) end = 0;
      continue;
    }
    const double to_low = (inside.low - start[axis]) / rows.step[axis];
    const double to_high = (inside.high - start[axis]) / rows.step[axis];
    begin = std::max(begin, std::ceil(std::min(to_low, to_high)));
    end = std::min(end, std::floor(std::max(to_low, to_high)) + 1);
  }
  // A row that is all fill may start anywhere, or at NaN.
  const bool meets = begin < end;
  rows.starts.push_back(meets ? start : to_vec3(call.input_corner));
  rows.begins.push_back(meets ? begin : 0);
  rows.ends.push_back(meets ? end : 0);
}

Rows rows_of(const SamplePoints& call) {
  const auto& [corner, size, placement, listed] = call.points;
  Rows rows;
  if (listed) {
    for (const double& x : std::span(listed.data<double>(), listed.extent(1)))
      add_row({x, (&x)[listed.stride(0)], (&x)[2 * listed.stride(0)]}, call, rows);
    return rows;
  }
  rows = {size[0], placement.axes[0]};
  for (Index z = 0; z < size[2]; ++z) {
    for (Index y = 0; y < size[1]; ++y)
      add_row(placement.to_world(to_vec3(corner) + to_vec3({0, y, z})), call, rows);
  }
  return rows;
}

// A number for each of x, y and z, and each column or each row.
template <class Term>
Tensor table(Index rows, Index columns, const Lowering& on, const Term& term) {
  const Tensor values(f32, {rows, columns, 3});
  auto* value = values.data<float>();
  for (Index i = 0; i < rows * columns; ++i) {
    for (int axis = 0; axis < 3; ++axis) *value++ = static_cast<float>(term(i, axis));
  }
  return on.resident(values);
}

// On the operator's grid, the block spans -1 to 1.
class GridMaker {
 public:
  GridMaker(const SamplePoints& call, const Rows& rows, const Lowering& on)
      : call_(call),
        rows_(rows),
        on_(on),
        size_(to_vec3({call.input.extent(2), call.input.extent(1), call.input.extent(0)})) {
    const double travel = length(rows.step) * static_cast<double>(rows.width - 1);
    if (std::max({std::ranges::max(size_), travel, static_cast<double>(rows.width)}) > farthest)
      decline("float32 positions cannot tell apart more than 2^20 voxels along an axis");
  }

  Tensor exact() const {
    return on_.sum(by_column([&](Index x, int axis) { return 2 * column(x, axis) / size_[axis]; }),
                   by_row([&](Index row, int axis) { return on_grid(rows_.starts[row][axis], axis); }));
  }

  // Whole indices, so that no tie is left for the device to break. The floor of a sum is the sum of the
  // floors, plus one if the fractions reach 1. Ranks stand in for the fractions, since float32 compares those
  // exactly.
  Tensor nearest() const {
    const auto start = [&](Index row, int axis) {
      return rows_.starts[row][axis] + call_.how.rounding(axis);
    };
    Tensor row_floors =
        by_row([&](Index row, int axis) { return on_grid(std::floor(start(row, axis)), axis); });
    if (rows_.width == 1) return row_floors;
    std::array<std::vector<double>, 3> sorted;
    for (int axis = 0; axis < 3; ++axis) {
      for (Index x = 0; x < rows_.width; ++x) sorted[axis].push_back(fraction(column(x, axis)));
      std::ranges::sort(sorted[axis]);
    }
    const auto rank = [&](double value, int axis) {
      return std::ranges::lower_bound(sorted[axis], value) - sorted[axis].begin();
    };
    const auto column_floors = [&](double carry) {
      return by_column(
          [&](Index x, int axis) { return 2 * (std::floor(column(x, axis)) + carry) / size_[axis]; });
    };
    const Tensor ranks = by_column([&](Index x, int axis) { return rank(fraction(column(x, axis)), axis); });
    const Tensor needed =
        by_row([&](Index row, int axis) { return rank(1 - fraction(start(row, axis)), axis); });
    return on_.sum(on_.where(on_.at_least(ranks, needed), column_floors(1), column_floors(0)), row_floors);
  }

 private:
  static double fraction(double value) { return value - std::floor(value); }
  double column(Index x, int axis) const { return static_cast<double>(x) * rows_.step[axis]; }
  double on_grid(double position, int axis) const {
    return (2 * (position - static_cast<double>(call_.input_corner[axis])) + 1) / size_[axis] - 1;
  }
  Tensor by_column(const auto& term) const { return table(1, rows_.width, on_, term); }
  Tensor by_row(const auto& term) const { return table(std::ssize(rows_.starts), 1, on_, term); }

  const SamplePoints& call_;
  const Rows& rows_;
  const Lowering& on_;
  Vec3 size_;
};

// The edge is repeated for half a voxel and the fill lies beyond, which is none of the operator's paddings.
Tensor with_fill(Tensor values, const Rows& rows, double fill, const Lowering& on) {
  const auto width = static_cast<double>(rows.width);
  const Tensor outside = on.constant(values.dtype(), {1}, {fill});
  const Tensor columns =
      on.constant(f32, {rows.width}, {std::from_range, std::views::iota(Index{0}, rows.width)});
  const auto reaching = [&](const std::vector<double>& limits) {
    return on.at_least(columns, on.constant(f32, {std::ssize(limits), 1}, limits));
  };
  if (std::ranges::max(rows.begins) > 0) values = on.where(reaching(rows.begins), values, outside);
  return std::ranges::min(rows.ends) < width ? on.where(reaching(rows.ends), outside, values) : values;
}

}  // namespace

void lower(const SamplePoints& call, const Lowering& on) {
  const Tensor input = on.as(f32, call.input).insert_axis(0).insert_axis(0);
  const Rows rows = rows_of(call);
  const Index3 size = call.points.listed ? Index3{call.points.count(), 1, 1} : call.points.size;
  const bool linear = call.how.kernel->blends();
  const GridMaker grid(call, rows, on);
  const Tensor samples = on.allocate(f32, {1, 1, size[2], size[1], size[0]});
  on.run(
      GridSample{.input = input,
                 .grid = (linear ? grid.exact() : grid.nearest()).reshape({1, size[2], size[1], size[0], 3}),
                 .mode = linear ? GridMode::linear : GridMode::nearest,
                 .padding = GridPadding::border,
                 .out = samples});
  const Shape by_rows{std::ssize(rows.starts), rows.width};
  on.store(with_fill(on.as(call.output.dtype(), samples.reshape(by_rows)), rows, call.how.fill, on),
           call.output.reshape(by_rows));
}

}  // namespace voxscope::ascend
