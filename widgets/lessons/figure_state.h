#pragma once

#include <QImage>

#include "app/library/lessons.h"

namespace voxscope {

/// A picture, as numbers and as it is shown.
struct Print {
  explicit Print(Tensor picture);

  Tensor levels;
  QImage image;
  /// Made when it is first asked for.
  const QImage& spectrum() const;

 private:
  mutable QImage spectrum_;
};

/// All that a figure shows.
struct FigureState {
  Exercise exercise;
  /// One for each method, if the exercise has cells.
  std::vector<Solution> solutions;
  /// The input and then each method's result, if it has a picture.
  std::vector<Print> prints;
  /// Turns are made one at a time, so that the window never waits for them all.
  Index turns_made = 0;
  /// A question is open, so nothing may show a result or where it comes from.
  bool hidden = false;
  /// The method whose weights and options are shown where there is room for only one.
  std::size_t focus = 0;

  /// Whether a cell is one that is computed, and not one that is given.
  bool is_result(const CellAddress& place) const { return place.in_input == exercise.backward; }
  QString title(std::size_t method) const;

  /// Computes what has changed.
  void set(Exercise changed);
  bool is_turning() const { return !hidden && turns_made < exercise.turn_count(); }
  void turn();
};

/// As a step begins.
FigureState board_for(const Exercise& exercise, bool hidden);
/// With all of its turns made.
FigureState finished(FigureState board);

}  // namespace voxscope
