#include "ops/resample/convention.h"

#include <cmath>
#include <utility>

#include "core/data/error.h"
#include "ops/contract/axis_map.h"
#include "ops/contract/pool.h"
#include "ops/contract/upsample.h"

namespace voxscope {

const NamedMethod& row_of(Convention convention) {
  return catalogue().at(std::to_underlying(convention));
}

std::string name(Convention convention) {
  return row_of(convention).id;
}

std::string title(Convention convention) {
  return row_of(convention).title;
}

Convention convention_named(std::string_view id) {
  std::vector<std::string> ids;
  for (const Convention convention : all_conventions) {
    if (name(convention) == id) return convention;
    ids.push_back(name(convention));
  }
  fail(ErrorCode::bad_argument, "there is no convention {:?}; the nearest is {}. Use {}", id,
       nearest_name(id, ids), either(ids));
}

bool follows_scale(Convention convention) {
  return convention != Convention::linear_align_corners && convention != Convention::avg_pool &&
         convention != Convention::max_pool;
}

AxisMap axis_map(Convention convention, Index from, Index to, std::optional<double> scale, DType data) {
  if (from < 1 || to < 1)
    fail(ErrorCode::bad_argument, "an axis goes from {} to {} samples; both must be at least 1", from, to);
  if (scale && !(std::isfinite(*scale) && *scale > 0))
    fail(ErrorCode::bad_argument, "the scale is {}; use a number above 0", *scale);
  require_room_for_map(from, to);
  const double step = scale ? 1 / *scale : static_cast<double>(from) / static_cast<double>(to);
  const auto of_operator = [&](UpsampleMode mode, bool align_corners) {
    return upsample_map({mode, from, to, scale.value_or(0), align_corners}, data);
  };
  switch (convention) {
    case Convention::nearest:
      return of_operator(UpsampleMode::nearest, false);
    case Convention::nearest_exact:
      return of_operator(UpsampleMode::nearest_exact, false);
    case Convention::linear:
      return of_operator(UpsampleMode::linear, false);
    case Convention::linear_align_corners:
      return of_operator(UpsampleMode::linear, true);
    case Convention::linear_asymmetric:
      return kernel_map(linear_kernel, {from, to, 0, step}, false);
    case Convention::linear_antialias:
      return kernel_map(linear_kernel, {from, to, (step - 1) / 2, step}, true);
    case Convention::avg_pool:
    case Convention::max_pool:
      return average_pool_map(from, to);
  }
  std::unreachable();
}

}  // namespace voxscope
