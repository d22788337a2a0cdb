#include "ops/analysis/summary.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "ops/cpu/total_rows.h"

namespace voxscope {
namespace {

// Enough rows for a task to be worth its cost.
std::vector<Span> row_groups(const Tensor& voxels) {
  const Index width = voxels.extent(x_axis);
  return pieces({0, voxels.count() / width}, divide_up(Index{1} << 15, width));
}

// Calls `add` with each row's totals and its y and z, in storage order, so that sums are repeatable.
void total_rows(const Source& source, const Region& region, double base, const Context& context,
                const std::function<void(const cpu::RowTotals&, const Index3& first)>& add) {
  for_each_slab(source, region, context, [&](const Region& slab, const Tensor& voxels) {
    const Index width = voxels.extent(x_axis);
    const std::vector<Span> groups = row_groups(voxels);
    std::vector<cpu::RowTotals> totals(groups.back().end);
    parallel_for(std::ssize(groups), context, [&](Index i) {
      for (Index row = groups[i].begin; row < groups[i].end; ++row) {
        totals[row] = cpu::total_row(voxels.dtype(), voxels.address(row * width), width, base);
      }
    });
    const Index height = slab[y_axis].size();
    for (Index row = 0; row < std::ssize(totals); ++row) {
      add(totals[row], {slab[x_axis].begin, slab[y_axis].begin + row % height,
                        slab[z_axis].begin + row / height % slab[z_axis].size()});
    }
  });
}

Region first_volume(const ImageInfo& info) {
  Region region = info.region();
  region[frame_axis] = region[channel_axis] = {0, 1};
  return region;
}

std::optional<Vec3> centre_of_mass(const Geometry& geometry, const Vec3& moment, double mass) {
  if (!(mass > 0) || !std::isfinite(mass)) return std::nullopt;
  return geometry.to_world((1 / mass) * moment);
}

}  // namespace

Summary summarize(const Source& source, const Context& context) {
  cpu::RowTotals all;
  const Region region = source.info().region();
  total_rows(source, region, 0, context, [&](const cpu::RowTotals& row, const Index3&) {
    all = {std::min(all.min, row.min), std::max(all.max, row.max), all.finite + row.finite, all.nan + row.nan,
           all.sum + row.sum};
  });
  const Index infinite = voxel_count(region) - all.finite - all.nan;
  if (all.finite == 0) return {.nan_count = all.nan, .infinity_count = infinite};
  return {all.min, all.max, all.sum / static_cast<double>(all.finite), all.nan, infinite};
}

std::optional<Vec3> centroid(const Source& source, double base, const Context& context) {
  Vec3 moment{};
  double mass = 0;
  total_rows(source, first_volume(source.info()), base, context,
             [&](const cpu::RowTotals& row, const Index3& first) {
               moment = moment + row.sum * to_vec3(first) + Vec3{row.moment, 0, 0};
               mass += row.sum;
             });
  return centre_of_mass(source.info().geometry, moment, mass);
}

LabelCensus count_labels(const Source& source, const Context& context) {
  LabelCensus census;
  Vec3 moment{};
  double mass = 0;
  std::mutex mutex;
  for_each_slab(source, source.info().region(), context, [&](const Region& slab, const Tensor& voxels) {
    const std::vector<Span> groups = row_groups(voxels);
    const Index height = slab[y_axis].size();
    parallel_for(std::ssize(groups), context, [&](Index i) {
      std::map<double, Index> counts;
      Vec3 part_moment{};
      std::vector<double> row(voxels.extent(x_axis));
      for (Index r = groups[i].begin; r < groups[i].end; ++r) {
        to_doubles(voxels.dtype(), voxels.address(r * std::ssize(row)), row);
        const Vec3 first = to_vec3({slab[x_axis].begin, slab[y_axis].begin + r % height,
                                    slab[z_axis].begin + r / height % slab[z_axis].size()});
        for (Index x = 0, end = 1; x < std::ssize(row); x = end++) {
          while (end < std::ssize(row) && row[end] == row[x]) ++end;
          if (row[x] == 0 || std::isnan(row[x])) continue;
          counts[row[x]] += end - x;
          part_moment =
              part_moment + static_cast<double>(end - x) * (first + Vec3{(x + end - 1) / 2.0, 0, 0});
        }
      }
      // These are sums of halves, so their order does not matter.
      const std::scoped_lock lock(mutex);
      moment = moment + part_moment;
      for (const auto& [label, count] : counts) {
        census.voxels[label] += count;
        mass += static_cast<double>(count);
      }
    });
  });
  census.centroid = centre_of_mass(source.info().geometry, moment, mass);
  return census;
}

}  // namespace voxscope
