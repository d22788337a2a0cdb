#include "ops/resample/transform.h"

#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/resample/folds.h"
#include "ops/resample/regrid.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// A 2D field holds for a picture at any height.
Geometry grid_of_field(const ImageInfo& field) {
  Geometry grid = field.geometry;
  if (field.channels == 2) grid.axes[2] = {0, 0, 0x1p30};
  return grid;
}

std::optional<Index3> corner_within(const Index3& field_size, const Geometry& start, const Index3& size) {
  const Geometry shift{
      .origin = {std::round(start.origin[0]), std::round(start.origin[1]), std::round(start.origin[2])}};
  if (!is_inside(shift.origin, field_size) ||
      !is_inside(shift.to_world(to_vec3(size) - Vec3{1, 1, 1}), field_size) ||
      largest_shift(start, shift, to_vec3(size)) > 1e-4)
    return std::nullopt;
  return Index3{std::lround(shift.origin[0]), std::lround(shift.origin[1]), std::lround(shift.origin[2])};
}

// The middles of `parts` equal parts of each axis.
std::vector<Index3> lattice(const Index3& size, Index parts) {
  std::vector<Index3> voxels;
  for (Index i = 0; i < parts * parts * parts; ++i) {
    Index3 voxel{i % parts, i / parts % parts, i / parts / parts};
    for (int axis = 0; axis < 3; ++axis) voxel[axis] = (2 * voxel[axis] + 1) * size[axis] / (2 * parts);
    voxels.push_back(voxel);
  }
  return voxels;
}

}  // namespace

Geometry affine_part(const std::vector<TransformLink>& links) {
  Geometry affine;
  for (const TransformLink& link : links) affine = compose(link.affine, affine);
  return affine;
}

Transform::Transform(const ImageInfo& input, const ImageInfo& output)
    : input_size_(input.size),
      output_size_(output.size),
      placement_(warp_placement(input, output)),
      footprint_(voxscope::footprint(placement_, output.size)),
      start_(placement_) {}

Transform::Transform(const ImageInfo& input, const ImageInfo& output, const std::vector<TransformLink>& links,
                     const Context& context)
    : input_size_(input.size),
      output_size_(output.size),
      placement_(index_map(input.geometry, compose(affine_part(links), output.geometry))),
      footprint_(voxscope::footprint(placement_, output.size)) {
  // Both lead to millimetres: from the latest grid's voxels, and from the latest field's components.
  Geometry from_voxels = output.geometry;
  Geometry from_components;
  const auto arrive_in = [&](const Geometry& grid) {
    (displacements_.empty() ? start_ : displacements_.back().map) = index_map(grid, from_voxels);
    if (!displacements_.empty()) displacements_.back().steps = index_map(grid, from_components).axes;
  };
  for (const TransformLink& link : links) {
    from_voxels = compose(link.affine, from_voxels);
    from_components = compose(link.affine, from_components);
    if (!link.field) continue;
    const ImageInfo& field = link.field->info();
    arrive_in(grid_of_field(field));
    if (displacements_.empty()) corner_in_field_ = corner_within(field.size, start_, output.size);
    displacements_.push_back(
        {cast_source(link.field, DType::float32), PointSampler({.input_size = field.size})});
    from_voxels = grid_of_field(field);
    from_components = {.axes = basis_of_field(field)};
  }
  arrive_in(input.geometry);

  // A field stretches here and shrinks there, which calls for no blur. But it may also hold a whole change of
  // scale.
  const Vec3 typical = typical_footprint(context);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(std::log(typical[axis] / footprint_[axis])) > std::log(1.25))
      footprint_[axis] = typical[axis];
  }
}

// The median over a lattice.
Vec3 Transform::typical_footprint(const Context& context) const {
  std::array<std::vector<double>, 3> spans;
  for (const Index3& voxel : lattice(output_size_, 5)) {
    Geometry local{.origin = position(voxel, context)};
    for (int axis = 0; axis < 3; ++axis) {
      Index3 next = voxel;
      next[axis] = voxel[axis] > 0 ? voxel[axis] - 1 : output_size_[axis] - 1;
      const auto distance = static_cast<double>(std::max<Index>(1, std::abs(next[axis] - voxel[axis])));
      local.axes[axis] = (1 / distance) * (position(next, context) - local.origin);
    }
    for (int axis = 0; axis < 3; ++axis)
      spans[axis].push_back(voxscope::footprint(local, output_size_)[axis]);
  }
  Vec3 median{};
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(spans[axis]);
    median[axis] = spans[axis][spans[axis].size() / 2];
  }
  return median;
}

bool Transform::meets_input(const Context& context) const {
  const auto inside = [&](const Index3& voxel) { return is_inside(position(voxel, context), input_size_); };
  if (std::ranges::any_of(lattice(output_size_, 5), inside)) return true;
  return std::ranges::any_of(slabs(whole({1, 1, output_size_[2], output_size_[1], output_size_[0]}), 1 << 16),
                             [&](const Region& box) {
                               context.check_stop();
                               return PointSampler({&nearest_kernel, {}, input_size_})
                                   .input_bounds(positions(box, context))
                                   .has_value();
                             });
}

Points Transform::positions(const Region& box, const Context& context) const {
  Points points = points_of(box, start_);
  if (displacements_.empty()) return points;
  const Context host = context.on(nullptr);
  const Index count = points.count();
  Points listed{.listed = Tensor(DType::float64, {3, count})};
  cpu::place_points(points, 0, count, rows_of(listed));
  const Tensor moves(DType::float32, {3, count});
  for (const Displacement& step : displacements_) {
    Region field = box;
    field[frame_axis] = {0, 1};
    field[channel_axis] = {0, step.field->info().channels};
    const Tensor given = moves.slice(0, field[channel_axis]);
    if (given.extent(0) == 2) fill_with(moves.slice(0, {2, 3}), 0);
    if (corner_in_field_ && &step == &displacements_.front()) {
      for (int axis = 0; axis < 3; ++axis) {
        Span& span = field[tensor_axis(axis)];
        span = {span.begin + (*corner_in_field_)[axis], span.end + (*corner_in_field_)[axis]};
      }
      step.field->fill(field, given.reshape(shape_of(field)), host);
    } else {
      step.sampler.sample(*step.field, field, listed, given, host);
    }
    const float* x = moves.data<float>();
    cpu::displace_points(step.map, step.steps, {x, x + count, x + 2 * count}, count, rows_of(listed));
  }
  return listed;
}

Vec3 Transform::position(const Index3& voxel, const Context& context) const {
  Region box = whole({1, 1, 1, 1, 1});
  for (int axis = 0; axis < 3; ++axis) box[tensor_axis(axis)] = {voxel[axis], voxel[axis] + 1};
  const Points point = positions(box, context);
  if (!point.listed) return placement_.to_world(to_vec3(voxel));
  const cpu::PositionRows rows = rows_of(point);
  return {*rows[0], *rows[1], *rows[2]};
}

}  // namespace voxscope
