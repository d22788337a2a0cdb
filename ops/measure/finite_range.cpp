#include "ops/measure/finite_range.h"

#include <algorithm>

#include "ops/cpu/flat.h"
#include "ops/cpu/total_rows.h"

namespace voxscope {

FiniteRange finite_range_of(const Source& source, const Context& context) {
  cpu::RowTotals all;
  const Region region = source.info().region();
  for_each_slab(source, region, context, [&](const Region&, const Tensor& voxels) {
    const std::vector<Span> parts = pieces({0, voxels.count()}, cpu::task_length);
    std::vector<cpu::RowTotals> totals(parts.size());
    parallel_for(std::ssize(parts), context, [&](Index i) {
      totals[i] = cpu::total_row(voxels.dtype(), voxels.address(parts[i].begin), parts[i].size());
    });
    for (const cpu::RowTotals& part : totals) {
      all = {std::min(all.min, part.min), std::max(all.max, part.max), all.finite + part.finite,
             all.nan + part.nan, all.sum + part.sum};
    }
  });
  const Index infinite = voxel_count(region) - all.finite - all.nan;
  if (all.finite == 0) return {.nan_count = all.nan, .infinity_count = infinite};
  return {all.min, all.max, all.sum / static_cast<double>(all.finite), all.nan, infinite};
}

}  // namespace voxscope
