#include "ops/lessons/cells.h"

#include <algorithm>
#include <cmath>

#include "ops/sources/sources.h"

namespace voxscope {

Index flat_index(const Index3& index, const Index3& size) {
  return (index[2] * size[1] + index[1]) * size[0] + index[0];
}

Index3 index_at(Index flat, const Index3& size) {
  return {flat % size[0], flat / size[0] % size[1], flat / size[0] / size[1]};
}

Index count_of(const Index3& size) {
  return size[0] * size[1] * size[2];
}

bool is_inside(const Index3& index, const Index3& size) {
  return std::ranges::equal(index, size, [](Index i, Index extent) { return i >= 0 && i < extent; });
}

Index3 exercise_size(const std::vector<double>& numbers, int axes) {
  demand(numbers.size() == 1 || std::ssize(numbers) == axes, "a size here is {}",
         std::array{"one number", "one number, or x, y", "one number, or x, y, z"}.at(axes - 1));
  Index3 size{1, 1, 1};
  for (int axis = 0; axis < axes; ++axis) {
    const double number = numbers[numbers.size() == 1 ? 0 : axis];
    demand(number == std::floor(number) && number >= 1 && number <= longest_lesson_side,
           "{} is not a size; use a whole number from 1 to {}", number, longest_lesson_side);
    size[axis] = static_cast<Index>(number);
  }
  return size;
}

Tensor stored_as(DType dtype, const std::vector<double>& values, const Index3& size) {
  Tensor rounded(dtype, {1, 1, size[2], size[1], size[0]});
  dispatch(Cast{Tensor::of(DType::float64, rounded.shape(), values), rounded, Overflow::to_infinity}, {});
  return rounded;
}

void check_side(std::string_view side, const Index3& size, Index longest) {
  for (int axis = 0; axis < 3; ++axis) {
    demand(size[axis] >= 1 && size[axis] <= longest, "the {} would have {} cells along {}; use 1 to {}", side,
           size[axis], "xyz"[axis], longest);
  }
}

void check_magnitudes(std::span<const double> values) {
  constexpr double largest = 1e18;  // Its square still fits float32.
  for (const double value : values)
    demand(std::abs(value) <= largest, "{} is out of range; use a number within ±{}", value, largest);
}

}  // namespace voxscope
