#pragma once

#include <optional>

#include "ops/lessons/cells.h"
#include "ops/lessons/method.h"

namespace voxscope {

constexpr Index greatest_label = 999;

enum class TestPattern { none, stripes, zone_plate };

/// A small array that is resized: a row, a grid, or the eight corners of a cell.
struct ArrayExercise {
  int axes = 1;
  Index3 from{2, 1, 1};
  Index3 to{4, 1, 1};
  /// The factor that `to` came from, if any.
  std::optional<double> scale;
  /// The input, or the output's gradient if `backward`. Empty with a pattern.
  std::vector<double> values{0, 10};
  TestPattern pattern = TestPattern::none;
  /// Moves a pattern to the right, and brings what falls off back in on the left.
  Index shift = 0;
  /// Side by side.
  std::vector<Method> methods{1};
  bool backward = false;
  /// The values name regions, so a result is rounded, and one that the input lacks is false.
  bool labels = false;
  /// The cell whose sum is written out.
  std::optional<CellAddress> chosen;
  /// In a cell, a position between the corners that is explained instead.
  std::optional<Vec3> point;

  bool is_cell() const { return axes == 3; }
  bool is_patterned() const { return pattern != TestPattern::none; }
  const Index3& size_of(bool input) const { return input ? from : to; }
  /// Of the side that `values` are on.
  const Index3& given_size() const { return size_of(!backward); }
  /// Whether a cell is one that is computed, and not one that is given.
  bool is_result(const CellAddress& place) const { return place.in_input == backward; }
  MethodUse use() const { return {.labels = labels}; }
  Resizing resizing(const Method& method) const;
  bool operator==(const ArrayExercise&) const = default;
};

ArrayExercise plain_array(int axes);

/// Sets `to` from a factor, rounding down as PyTorch does.
void scale_by(ArrayExercise& exercise, double scale);

void check_view(const ArrayExercise& exercise);
void refit_view(ArrayExercise& changed, const ArrayExercise& before);

}  // namespace voxscope
