#include "ops/resample/point_sampler.h"

#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/sources/offload.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

using Box = std::array<Span, 3>;

cpu::PositionRange range_of(const Points& points, const Index3& input_size) {
  if (points.listed) return cpu::range_inside(rows_of(points), points.count(), input_size);
  const Vec3 first = points.placement.to_world(to_vec3(points.corner));
  cpu::PositionRange range{first, first};
  for (int axis = 0; axis < 3; ++axis) {
    for (int along = 0; along < 3; ++along) {
      const double travel = points.placement.axes[along][axis] * static_cast<double>(points.size[along] - 1);
      (travel < 0 ? range.low : range.high)[axis] += travel;
    }
  }
  return range;
}

// A rough field can scatter a few points over the whole input.
bool is_too_large(const Box& box, const Points& points) {
  const Index inputs = box[0].size() * box[1].size() * box[2].size();
  return points.listed && points.count() > 1 && inputs > 4096 + 64 * points.count();
}

// Of shape (z, y, x), as the kernel takes it.
Tensor block_of(const Tensor& read) {
  const Tensor block = read.view({read.shape().begin() + z_axis, read.shape().end()},
                                 {read.strides().begin() + z_axis, read.strides().end()});
  const bool suits = block.stride(2) == 1 &&
                     block.extent(0) * block.stride(0) + block.extent(1) * block.stride(1) <= INT32_MAX;
  return suits ? block : block.contiguous();
}

}  // namespace

Points points_of(const Region& box, const Geometry& placement) {
  return {.corner = {box[x_axis].begin, box[y_axis].begin, box[z_axis].begin},
          .size = {box[x_axis].size(), box[y_axis].size(), box[z_axis].size()},
          .placement = placement};
}

cpu::PositionRows rows_of(const Points& points) {
  auto* x = points.listed.data<double>();
  return {x, x + points.listed.stride(0), x + 2 * points.listed.stride(0)};
}

PointSampler::PointSampler(const PointSampling& how, const Index3& margin)
    : how_(how),
      margin_(margin),
      polynomials_(how.kernel->blends() ? weight_polynomials(*how.kernel) : std::vector<double>{}) {}

std::optional<Box> PointSampler::input_bounds(const Points& points) const {
  // Far more than any rounding of a position.
  constexpr double slack = 0.01;
  const auto [low, high] = range_of(points, how_.input_size);
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const AxisBounds inside = bounds_of(how_.input_size[axis], slack);
    if (!(low[axis] <= inside.high && high[axis] >= inside.low)) return std::nullopt;
    const double reach = how_.kernel->radius * how_.widening[axis] + slack;
    const auto first = static_cast<double>(-margin_[axis]);
    const auto last = static_cast<double>(how_.input_size[axis] - 1 + margin_[axis]);
    box[axis] = {static_cast<Index>(std::clamp(std::ceil(low[axis] - reach), first, last)),
                 static_cast<Index>(std::clamp(std::floor(high[axis] + reach), first, last)) + 1};
  }
  return box;
}

void PointSampler::sample(const Source& image, const Region& volumes, const Points& points,
                          const Tensor& values, const Context& context) const {
  const std::optional<Box> box = input_bounds(points);
  if (!box) return set_block(values, how_.fill, context);
  if (is_too_large(*box, points) && !wants_whole_volumes(context)) {
    for (const Span& half : pieces({0, points.count()}, divide_up(points.count(), 2)))
      sample(image, volumes, {.listed = points.listed.slice(1, half)}, values.slice(1, half), context);
    return;
  }
  Call call = SamplePoints{.points = points, .how = how_};
  auto& sampling = std::get<SamplePoints>(call);
  sampling.how.polynomials = polynomials_;
  Region needed;
  for (int axis = 0; axis < 3; ++axis) {
    sampling.input_corner[axis] = (*box)[axis].begin;
    needed[tensor_axis(axis)] = {(*box)[axis].begin + margin_[axis], (*box)[axis].end + margin_[axis]};
  }
  Index row = 0;
  for (Index frame = volumes[frame_axis].begin; frame < volumes[frame_axis].end; ++frame) {
    for (Index channel = volumes[channel_axis].begin; channel < volumes[channel_axis].end; ++channel) {
      needed[frame_axis] = {frame, frame + 1};
      needed[channel_axis] = {channel, channel + 1};
      sampling.input = block_of(read_block(image, needed, context));
      sampling.output = values.view({points.count()}, {1}, row++ * values.stride(0));
      dispatch(call, context);
    }
  }
}

}  // namespace voxscope
