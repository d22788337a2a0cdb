#pragma once

#include <span>
#include <vector>

#include "core/data/error.h"
#include "core/data/image.h"

// The small arrays of the lessons, whose values lie in a list with x fastest.
namespace voxscope {

/// Of a row or a grid that is typed in.
constexpr Index longest_typed_side = 32;
/// Of anything.
constexpr Index longest_lesson_side = 512;

/// One cell of the input or of the output.
struct CellAddress {
  bool in_input = false;
  Index3 index{};

  bool operator==(const CellAddress&) const = default;
};

Index flat_index(const Index3& index, const Index3& size);
Index3 index_at(Index flat, const Index3& size);
Index count_of(const Index3& size);
bool is_inside(const Index3& index, const Index3& size);

/// A whole size for each axis, from one number for all or one for each.
Index3 exercise_size(const std::vector<double>& numbers, int axes);

/// With the five image axes, and rounded as `dtype` rounds.
Tensor stored_as(DType dtype, const std::vector<double>& values, const Index3& size);

template <class... Args>
void demand(bool condition, std::format_string<const Args&...> pattern, const Args&... arguments) {
  if (!condition) fail(ErrorCode::bad_argument, pattern, arguments...);
}

/// `side` is "input" or "output".
void check_side(std::string_view side, const Index3& size, Index longest);
void check_magnitudes(std::span<const double> values);

}  // namespace voxscope
