#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ops/resample/catalogue.h"

namespace voxscope {

/// The first rows of the catalogue, which are those of the operators and the lessons.
enum class Convention {
  nearest,
  nearest_exact,
  linear,
  linear_align_corners,
  linear_asymmetric,
  linear_antialias,
  avg_pool,
  max_pool,
};

inline constexpr std::array all_conventions{Convention::nearest,
                                            Convention::nearest_exact,
                                            Convention::linear,
                                            Convention::linear_align_corners,
                                            Convention::linear_asymmetric,
                                            Convention::linear_antialias,
                                            Convention::avg_pool,
                                            Convention::max_pool};

const NamedMethod& row_of(Convention convention);
std::string name(Convention convention);
std::string title(Convention convention);

/// Refuses an unknown id, naming the nearest.
Convention convention_named(std::string_view id);

/// Whether a scale factor moves the samples. The others depend on the two sizes alone.
bool follows_scale(Convention convention);

/// The table that the kernels use to take an axis of `from` samples to `to`. With a `scale`, samples lie
/// 1 / scale apart instead of from / to. For `max_pool` the taps are the windows, and the weights mean
/// nothing. The operators round positions in float, but in double for linear float64 `data`.
AxisMap axis_map(Convention convention, Index from, Index to, std::optional<double> scale = {},
                 DType data = DType::float32);

}  // namespace voxscope
