#include "ops/analysis/census.h"

#include <algorithm>
#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/cpu/total_rows.h"

namespace voxscope {

Census::Census(const ImageInfo& image, const std::vector<Grid>& bounds, CensusOptions options)
    : image_(image), options_(std::move(options)) {
  for (const Grid& grid : bounds) bounds_.push_back({grid.size, index_map(grid.geometry, image.geometry)});
}

// The part of the row from `first` on that is no fill.
Span Census::inside(const Vec3& first, Index width) const {
  double low = 0;
  auto high = static_cast<double>(width - 1);
  for (const auto& [size, map] : bounds_) {
    const Vec3 start = map.to_world(first);
    for (int axis = 0; axis < 3; ++axis) {
      const double step = map.axes[0][axis] == 0 ? 1e-300 : map.axes[0][axis];
      const AxisBounds inside = bounds_of(size[axis], 1e-4);
      const double enters = (inside.low - start[axis]) / step;
      const double leaves = (inside.high - start[axis]) / step;
      low = std::max(low, std::min(enters, leaves));
      high = std::min(high, std::max(enters, leaves));
    }
  }
  return low > high ? Span{} : Span{static_cast<Index>(std::ceil(low)), static_cast<Index>(high) + 1};
}

void Census::add_range(const std::byte* row, Index width, Totals& totals) const {
  const auto counts = [&](double value) {
    return std::isfinite(value) && !(image_.meaning.padding && image_.meaning.padding->covers(value)) &&
           !std::ranges::contains(options_.fills, value);
  };
  const auto take = [&](double value) {
    if (!counts(value)) return;
    totals.lowest = std::min(totals.lowest, value);
    totals.highest = std::max(totals.highest, value);
  };
  const cpu::RowTotals found = cpu::total_row(image_.dtype, row, width);
  take(found.min);
  take(found.max);
  if (found.min >= totals.lowest && found.max <= totals.highest) return;
  // An extreme of the row is no data, and hides the next one.
  std::vector<double> values(width);
  to_doubles(image_.dtype, row, values);
  std::ranges::for_each(values, take);
}

void Census::add_row(const std::byte* row, Index width, const Vec3& first, Index layer,
                     Totals& totals) const {
  const Span part = inside(first, width);
  const Index size = size_of(image_.dtype);
  if (options_.range && part.size() > 0) add_range(row + part.begin * size, part.size(), totals);
  const auto weigh = [&](Span span) {
    const double background = image_.meaning.background_of(0);
    const cpu::RowMass found =
        cpu::weigh_row(image_.dtype, row + span.begin * size, span.size(),
                       std::isnan(background) ? 0 : background, image_.meaning.padding);
    totals.without_data += found.nan + found.padding;
    return found;
  };
  const bool weighs = image_.kind != Kind::labels && layer == 0;
  if (image_.may_lack_data()) {
    for (const Span& span : {Span{0, part.begin}, weighs ? Span{} : part, Span{part.end, width}}) {
      if (span.size() > 0) weigh(span);
    }
  }
  if (weighs) {
    const cpu::RowMass found = weigh(part);
    totals.mass += found.mass;
    totals.moment = totals.moment + found.mass * first + Vec3{found.moment + found.mass * part.begin, 0, 0};
  }
  if (image_.kind != Kind::labels) return;
  visit_real(image_.dtype, [&]<class T>(T) {
    using Exact = std::conditional_t<std::is_integral_v<T>, T, double>;
    const auto* values = reinterpret_cast<const T*>(row);
    for (Index x = part.begin, end = x + 1; x < part.end; x = end++) {
      const auto label = static_cast<Exact>(values[x]);
      while (end < part.end && static_cast<Exact>(values[end]) == label) ++end;
      if (label == 0 || std::isnan(label)) continue;
      totals.labels[{layer, label}] += end - x;
      totals.mass += static_cast<double>(end - x);
      totals.moment =
          totals.moment + static_cast<double>(end - x) * (first + Vec3{(x + end - 1) / 2.0, 0, 0});
    }
  });
}

void Census::add(const Region& slab, const Tensor& voxels, const Context& context) {
  const Shape shape = shape_of(slab);
  const Index width = shape[x_axis];
  const std::vector<Span> groups = pieces({0, voxels.count() / width}, divide_up(Index{1} << 15, width));
  std::vector<Totals> found(groups.size());
  parallel_for(std::ssize(groups), context, [&](Index i) {
    for (Index row = groups[i].begin; row < groups[i].end; ++row) {
      std::array<Index, image_rank> at{};
      for (Index axis = y_axis, rest = row; axis >= 0; rest /= shape[axis--])
        at[axis] = slab[axis].begin + rest % shape[axis];
      add_row(voxels.address(row * width), width, to_vec3({slab[x_axis].begin, at[y_axis], at[z_axis]}),
              at[frame_axis] * image_.channels + at[channel_axis], found[i]);
    }
  });
  // In storage order, so that the sums are repeatable.
  for (const Totals& part : found) {
    for (const auto& [label, count] : part.labels) totals_.labels[label] += count;
    totals_.moment = totals_.moment + part.moment;
    totals_.mass += part.mass;
    totals_.without_data += part.without_data;
    totals_.lowest = std::min(totals_.lowest, part.lowest);
    totals_.highest = std::max(totals_.highest, part.highest);
  }
}

void Census::add(const Source& image, const Context& context) {
  Region region = image_.region();
  if (image_.kind != Kind::labels && !image_.may_lack_data() && !options_.range)
    region[frame_axis] = region[channel_axis] = {0, 1};
  for_each_slab(image, region, context,
                [&](const Region& slab, const Tensor& voxels) { add(slab, voxels, context); });
}

std::optional<Vec3> Census::centroid() const {
  if (!(totals_.mass > 0) || !std::isfinite(totals_.mass)) return std::nullopt;
  return image_.geometry.to_world((1 / totals_.mass) * totals_.moment);
}

}  // namespace voxscope
