#include "ops/cpu/point_rows.h"

#include "core/data/field_of_view.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/point_rows.cpp"
#include <hwy/foreach_target.h>

#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

using Doubles = hn::ScalableTag<double>;
using DoubleVector = hn::Vec<Doubles>;

HWY_INLINE DoubleVector all(double value) {
  return hn::Set(Doubles{}, value);
}

HWY_INLINE hn::Mask<Doubles> is_inside(DoubleVector position, const AxisBounds& bounds) {
  return hn::And(hn::Ge(position, all(bounds.low)), hn::Le(position, all(bounds.high)));
}

HWY_INLINE std::array<AxisBounds, 3> bounds_along_axes(const Index3& size) {
  return {bounds_of(size[0]), bounds_of(size[1]), bounds_of(size[2])};
}

HWY_FLATTEN void place(const Points& points, Index first, Index count, PositionRows positions) {
  const Doubles d;
  const auto [axes, origin] = points.placement;
  const auto [width, height, depth] = points.size;
  Index3 at{first % width, first / width % height, first / width / height};
  for (Index done = 0; done < count;) {
    const Index run = std::min(count - done, width - at[0]);
    const auto y = static_cast<double>(points.corner[1] + at[1]);
    const auto z = static_cast<double>(points.corner[2] + at[2]);
    const auto first_columns = hn::Iota(d, points.corner[0] + at[0]);
    for (int axis = 0; axis < 3; ++axis) {
      const auto start = all(origin[axis] + y * axes[1][axis] + z * axes[2][axis]);
      const auto step = all(axes[0][axis]);
      auto columns = first_columns;
      for_each_vector(d, run, [&, row = positions[axis] + done](Index i, auto lanes) HWY_ATTR {
        store(hn::MulAdd(columns, step, start), d, row + i, lanes);
        columns = hn::Add(columns, all(hn::Lanes(d)));
      });
    }
    done += run;
    at = at[1] + 1 < height ? Index3{0, at[1] + 1, at[2]} : Index3{0, 0, at[2] + 1};
  }
}

HWY_FLATTEN void displace(Geometry map, std::array<Vec3, 3> steps, DisplacementRows displacements,
                          Index count, PositionRows positions) {
  const Doubles d;
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    DoubleVector moved[3] = {all(map.origin[0]), all(map.origin[1]), all(map.origin[2])};
    HWY_UNROLL(3)
    for (int from = 0; from < 3; ++from) {
      const auto position = load(d, positions[from] + i, lanes);
      const auto displacement = load_wide(d, displacements[from] + i, lanes);
      HWY_UNROLL(3)
      for (int to = 0; to < 3; ++to) {
        moved[to] = hn::MulAdd(displacement, all(steps[from][to]),
                               hn::MulAdd(position, all(map.axes[from][to]), moved[to]));
      }
    }
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) store(moved[axis], d, positions[axis] + i, lanes);
  });
}

HWY_FLATTEN PositionRange find_range(PositionRows positions, Index count, const Index3& volume_size) {
  const Doubles d;
  const std::array<AxisBounds, 3> bounds = bounds_along_axes(volume_size);
  DoubleVector low[3] = {hn::Inf(d), hn::Inf(d), hn::Inf(d)};
  DoubleVector high[3] = {hn::Neg(low[0]), hn::Neg(low[0]), hn::Neg(low[0])};
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    DoubleVector at[3];
    auto inside = only_first(d, lanes, hn::Not(hn::MaskFalse(d)));
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = load(d, positions[axis] + i, lanes);
      inside = hn::And(inside, is_inside(at[axis], bounds[axis]));
    }
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = hn::IfThenElse(inside, hn::Min(low[axis], at[axis]), low[axis]);
      high[axis] = hn::IfThenElse(inside, hn::Max(high[axis], at[axis]), high[axis]);
    }
  });
  PositionRange range{};
  for (int axis = 0; axis < 3; ++axis) {
    range.low[axis] = hn::ReduceMin(d, low[axis]);
    range.high[axis] = hn::ReduceMax(d, high[axis]);
  }
  return range;
}

// Calls `keep(axis, offset, fractions)` for each vector. Whole vectors are stored, which a batch has room
// for.
template <class Keep>
HWY_INLINE void locate(const CellGrid grid, PositionRows positions, Index count, std::int32_t* elements,
                       const Keep& keep) {
  const Doubles d;
  const hn::Rebind<std::int32_t, Doubles> ints;
  const std::array<AxisBounds, 3> bounds = bounds_along_axes(grid.volume_size);
  const Vec3 strides = to_vec3(grid.strides);
  const double start = -dot(strides, grid.corner);
  const auto last = all(static_cast<double>(grid.last_element));
  for_each_vector(d, count, [&](Index i, auto lanes) HWY_ATTR {
    auto element = all(start);
    auto inside = only_first(d, lanes, hn::Not(hn::MaskFalse(d)));
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      const auto given = load(d, positions[axis] + i, lanes);
      inside = hn::And(inside, is_inside(given, bounds[axis]));
      const auto position = hn::Clamp(given, all(grid.lowest[axis]), all(grid.highest[axis]));
      const auto cell = hn::Floor(hn::Add(position, all(grid.shift[axis])));
      keep(axis, i, hn::Sub(position, cell));
      element = hn::MulAdd(cell, all(strides[axis]), element);
    }
    // The clamp changes nothing unless the caller's block lacks a tap.
    element = hn::IfThenElse(inside, hn::Clamp(element, hn::Zero(d), last), all(-1));
    hn::StoreU(hn::DemoteInRangeTo(ints, element), ints, elements + i);
  });
}

HWY_FLATTEN void locate_only(const CellGrid& grid, const PositionRows& positions, Index count,
                             std::int32_t* elements) {
  locate(grid, positions, count, elements, [](int, Index, DoubleVector) HWY_ATTR {});
}

template <class Wide>
HWY_FLATTEN void locate_within(const CellGrid& grid, const PositionRows& positions, Index count,
                               Cells<Wide>& cells) {
  const hn::Rebind<Wide, Doubles> wide;
  locate(grid, positions, count, cells.elements.data(),
         [&](int axis, Index i, DoubleVector fraction) HWY_ATTR {
           const auto between = hn::IfThenElseZero(hn::Gt(fraction, all(voxel_tolerance)), fraction);
           hn::StoreU(narrow(wide, between), wide, cells.fractions[axis].data() + i);
         });
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

void place_points(const Points& points, Index first, Index count, const PositionRows& positions) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(place)(points, first, count, positions);
}

void displace_points(const Geometry& map, const std::array<Vec3, 3>& steps,
                     const DisplacementRows& displacements, Index count, const PositionRows& positions) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(displace)(map, steps, displacements, count, positions);
}

HWY_EXPORT(find_range);

PositionRange range_inside(const PositionRows& positions, Index count, const Index3& volume_size) {
  return HWY_DYNAMIC_DISPATCH(find_range)(positions, count, volume_size);
}

void locate_elements(const CellGrid& grid, const PositionRows& positions, Index count,
                     std::int32_t* elements) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(locate_only)(grid, positions, count, elements);
}

void locate_cells(const CellGrid& grid, const PositionRows& positions, Index count, Cells<float>& cells) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(locate_within<float>)(grid, positions, count, cells);
}

void locate_cells(const CellGrid& grid, const PositionRows& positions, Index count, Cells<double>& cells) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(locate_within<double>)(grid, positions, count, cells);
}

}  // namespace voxscope::cpu
#endif
