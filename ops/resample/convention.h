#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ops/contract/axis_map.h"

namespace voxscope {

/// The ways in which libraries resize an array. Each is separable: one AxisMap for each axis.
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

/// As commands and JSON spell it: "linear-align-corners".
std::string name(Convention convention);

/// For the middle of a sentence: "linear with align_corners".
std::string title(Convention convention);

/// The calls that resize this way, each starting with its library's name.
std::vector<std::string> libraries_using(Convention convention);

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
