#include "ops/analysis/summary.h"

#include <algorithm>
#include <cmath>

#include "ops/cpu/rows.h"

namespace voxscope {
namespace {

struct Totals {
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  long double sum = 0;  // Its range keeps a sum of huge doubles finite.
  Index finite = 0;
  Index nan = 0;
  Index infinite = 0;

  void add(double value) {
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? nan : infinite);
      return;
    }
    min = std::min(min, value);
    max = std::max(max, value);
    sum += value;
    ++finite;
  }

  void add(const Totals& other) {
    *this = {std::min(min, other.min), std::max(max, other.max), sum + other.sum,
             finite + other.finite,    nan + other.nan,          infinite + other.infinite};
  }
};

}  // namespace

Summary summarize(const Source& source, const Context& context) {
  Totals all;
  for_each_slab(source, source.info().region(), context, [&](const Region&, const Tensor& voxels) {
    const std::vector<Span> parts = pieces({0, voxels.count()}, 1 << 13);
    std::vector<Totals> totals(parts.size());
    parallel_for(std::ssize(parts), context, [&](Index i) {
      std::vector<double> values(parts[i].size());
      cpu::widen_row(voxels.dtype(), voxels.address(parts[i].begin), parts[i].size(), values.data());
      Totals part;
      for (const double value : values) part.add(value);
      totals[i] = part;
    });
    for (const Totals& part : totals) all.add(part);
  });
  if (all.finite == 0) return {.nan_count = all.nan, .infinity_count = all.infinite};
  return {all.min, all.max, static_cast<double>(all.sum / all.finite), all.nan, all.infinite};
}

}  // namespace voxscope
