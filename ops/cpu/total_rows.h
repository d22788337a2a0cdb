#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "core/data/dtype.h"
#include "core/data/image.h"

namespace voxscope::cpu {

/// All but the count of NaN cover the finite values.
struct RowTotals {
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  Index finite = 0;
  Index nan = 0;
  double sum = 0;
};

RowTotals total_row(DType dtype, const std::byte* row, Index count);

struct RowMass {
  /// The sum of each finite value's distance from the background.
  double mass = 0;
  /// The sum of each such distance times its index.
  double moment = 0;
  /// These two have no mass.
  Index nan = 0;
  Index padding = 0;
};

RowMass weigh_row(DType dtype, const std::byte* row, Index count, double background,
                  const std::optional<Padding>& padding);

/// Both ends are included.
void replace_between(double* row, Index count, double low, double high, double stand_in);

bool row_has_non_finite(DType dtype, const std::byte* row, Index count);

/// Each of `best` becomes whichever of itself and the row's element a stable sort would put last, or else
/// first. NaN sorts last. The dtype is no 16-bit float. `next` is fetched into the cache meanwhile.
void keep_extremes(DType dtype, const std::byte* row, Index count, const std::byte* next, bool last,
                   std::byte* best);

}  // namespace voxscope::cpu
