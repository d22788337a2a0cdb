#pragma once

#include <memory>

#include "ops/lessons/exercise.h"
#include "ops/lessons/views/solution.h"

namespace voxscope {

namespace ink {
struct PrintCache;
}

/// A picture as numbers, and what has been drawn of it.
struct Print {
  explicit Print(Tensor picture);

  Index3 size() const { return {levels.extent(x_axis), levels.extent(y_axis), 1}; }
  /// Each channel of the pixel at these shares of the width and the height.
  std::vector<double> levels_at(const Vec3& shares) const;

  Tensor levels;
  double lowest = 0;
  double highest = 0;
  /// A drag changes few of a figure's pictures, so the others are kept.
  mutable std::shared_ptr<ink::PrintCache> cache;
};

/// All that a figure shows.
struct FigureState {
  Exercise exercise;
  /// One for each method of an array.
  std::vector<Solution> solutions;
  /// Of a picture: the input, and then each method's result.
  std::vector<Print> prints;
  /// Turns are made one at a time, so that nobody waits for them all.
  Index turns_made = 0;
  /// A question is open, so nothing may show a result or where it comes from.
  bool hidden = false;
  /// The method whose weights and options are shown where there is room for only one.
  std::size_t focus = 0;

  /// Null in another view.
  template <class View>
  const View* as() const {
    return std::get_if<View>(&exercise);
  }
  const ArrayExercise& array() const { return std::get<ArrayExercise>(exercise); }
  std::span<const Method> methods() const { return methods_of(exercise); }
  std::string title(std::size_t method) const;

  // Of an array.
  bool hides(const CellAddress& place) const { return hidden && array().is_result(place); }
  double value_of(std::size_t method, const CellAddress& place) const;
  /// The weight that joins a cell to the chosen one, if any does.
  std::optional<double> weight_to_chosen(std::size_t method, const CellAddress& place) const;
  /// The point that is explained in a 3D cell, if any.
  std::optional<Vec3> cell_point() const;

  /// What the figure says, for someone who cannot see it.
  std::string spoken() const;

  /// Computes what has changed.
  void set(Exercise changed);
  bool has_turns_left() const;
  bool is_turning() const { return !hidden && has_turns_left(); }
  void turn();
};

/// As a step begins.
FigureState board_for(const Exercise& exercise, bool hidden);
/// With all of its turns made, unless it is hidden.
FigureState finished(FigureState board);

}  // namespace voxscope
