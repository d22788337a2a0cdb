#include "ops/analysis/summary.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "ops/cpu/total_rows.h"

namespace voxscope {
namespace {

// Enough rows for a task to be worth its cost.
std::vector<Span> row_groups(Span rows, Index width) {
  return pieces(rows, divide_up(Index{1} << 15, width));
}

Vec3 first_of_row(const Region& slab, Index row) {
  const Index height = slab[y_axis].size();
  return to_vec3({slab[x_axis].begin, slab[y_axis].begin + row % height,
                  slab[z_axis].begin + row / height % slab[z_axis].size()});
}

// Calls `add` with each row's number and totals in storage order, so that sums are repeatable.
void total_rows(const Tensor& voxels, double base, const Context& context,
                const std::function<void(Index row, const cpu::RowTotals&)>& add) {
  const Index width = voxels.extent(x_axis);
  // The totals of short rows are larger than the rows.
  for (const Span& rows : pieces({0, voxels.count() / width}, Index{1} << 16)) {
    const std::vector<Span> groups = row_groups(rows, width);
    std::vector<cpu::RowTotals> totals(rows.size());
    parallel_for(std::ssize(groups), context, [&](Index i) {
      for (Index row = groups[i].begin; row < groups[i].end; ++row)
        totals[row - rows.begin] = cpu::total_row(voxels.dtype(), voxels.address(row * width), width, base);
    });
    for (Index row = rows.begin; row < rows.end; ++row) add(row, totals[row - rows.begin]);
  }
}

std::optional<Vec3> centre_of_mass(const Geometry& geometry, const Vec3& moment, double mass) {
  if (!(mass > 0) || !std::isfinite(mass)) return std::nullopt;
  return geometry.to_world((1 / mass) * moment);
}

}  // namespace

Summary summarize(const Source& source, const Context& context) {
  cpu::RowTotals all;
  const Region region = source.info().region();
  for_each_slab(source, region, context, [&](const Region&, const Tensor& voxels) {
    total_rows(voxels, 0, context, [&](Index, const cpu::RowTotals& row) {
      all = {std::min(all.min, row.min), std::max(all.max, row.max), all.finite + row.finite,
             all.nan + row.nan, all.sum + row.sum};
    });
  });
  const Index infinite = voxel_count(region) - all.finite - all.nan;
  if (all.finite == 0) return {.nan_count = all.nan, .infinity_count = infinite};
  return {all.min, all.max, all.sum / static_cast<double>(all.finite), all.nan, infinite};
}

void CentreOfMass::add(const Region& slab, const Tensor& voxels, const Context& context) {
  if (slab[frame_axis].begin > 0 || slab[channel_axis].begin > 0) return;
  const Tensor first_volume = voxels.slice(frame_axis, {0, 1}).slice(channel_axis, {0, 1});
  total_rows(first_volume, base_, context, [&](Index row, const cpu::RowTotals& totals) {
    moment_ = moment_ + totals.sum * first_of_row(slab, row) + Vec3{totals.moment, 0, 0};
    mass_ += totals.sum;
  });
}

std::optional<Vec3> CentreOfMass::position(const Geometry& geometry) const {
  return centre_of_mass(geometry, moment_, mass_);
}

void LabelCensus::add(const Region& slab, const Tensor& voxels, const Context& context) {
  const Index width = voxels.extent(x_axis);
  const std::vector<Span> groups = row_groups({0, voxels.count() / width}, width);
  std::mutex mutex;
  parallel_for(std::ssize(groups), context, [&](Index i) {
    std::map<long double, Index> counts;
    Vec3 moment{};
    visit_real(voxels.dtype(), [&]<class T>(T) {
      using Exact = std::conditional_t<std::is_integral_v<T>, T, double>;
      for (Index r = groups[i].begin; r < groups[i].end; ++r) {
        const T* row = voxels.data<T>() + r * width;
        const Vec3 first = first_of_row(slab, r);
        for (Index x = 0, end = 1; x < width; x = end++) {
          const auto label = static_cast<Exact>(row[x]);
          while (end < width && static_cast<Exact>(row[end]) == label) ++end;
          if (label == 0 || std::isnan(label)) continue;
          counts[label] += end - x;
          moment = moment + static_cast<double>(end - x) * (first + Vec3{(x + end - 1) / 2.0, 0, 0});
        }
      }
    });
    // These are sums of halves, so their order does not matter.
    const std::scoped_lock lock(mutex);
    moment_ = moment_ + moment;
    for (const auto& [label, count] : counts) {
      voxels_[label] += count;
      mass_ += static_cast<double>(count);
    }
  });
}

std::optional<Vec3> LabelCensus::centroid(const Geometry& geometry) const {
  return centre_of_mass(geometry, moment_, mass_);
}

}  // namespace voxscope
