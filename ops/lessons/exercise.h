#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/lessons/method.h"
#include "ops/lessons/picture.h"

namespace voxscope {

/// What an exercise is drawn as. The first three resize an array of one, two and three axes.
enum class Stage { row, grid, cell, statistics, kernel, picture };

enum class TestPattern { none, stripes, zone_plate };

constexpr std::size_t most_methods = 5;
constexpr Index most_turns = 72;
/// In cycles per sample.
constexpr double highest_frequency = 1.5;

/// One cell of the input or of the output.
struct CellAddress {
  bool in_input = false;
  Index3 index{};

  bool operator==(const CellAddress&) const = default;
};

/// The state of a lesson's step: a small array or a picture, and what is done to it.
struct Exercise {
  Stage stage = Stage::row;
  Index3 from{2, 1, 1};
  Index3 to{4, 1, 1};
  /// The factor that `to` came from, if any.
  std::optional<double> scale;
  /// The input, with x fastest, or the output's gradient if `backward`. Empty with a pattern, a wave or a
  /// picture.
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
  /// In a cell, a position between the corners that is explained instead. In the kernel view, x is where the
  /// kernel lies. In a picture, the middle of the magnifier as shares of the width and the height.
  std::optional<Vec3> point;
  /// For statistics: the rank that is picked, from 1, and what is added to every value.
  Index k = 1;
  double offset = 0;
  /// In the kernel view, the samples are of a cosine with so many cycles per sample.
  std::optional<double> frequency;
  /// It is shrunk to `from` first. With `degrees` it keeps that size, and is turned so many times over.
  LessonPicturePtr picture;
  double degrees = 0;
  Index turns = 1;
  bool spectrum = false;

  int axes() const;
  /// Whether it resizes an array whose cells can be chosen.
  bool has_cells() const { return stage <= Stage::cell; }
  Index turn_count() const { return degrees == 0 ? 0 : turns; }
  /// Of the side that `values` are on.
  const Index3& given_size() const { return backward ? to : from; }
  Resizing resizing(const Method& method) const;
  bool operator==(const Exercise&) const = default;
};

/// The families that suit what the exercise does.
std::vector<Method> offered_methods(const Exercise& exercise);

/// Refuses an exercise that cannot be drawn or computed, and says what would work.
void check(const Exercise& exercise);

/// Sets `to` from a factor, rounding down as PyTorch does.
void scale_by(Exercise& exercise, double scale);

/// A whole size for each axis, from one number for all or one for each.
Index3 exercise_size(const std::vector<double>& numbers, int axes);

/// `changed` after its sizes or its direction were edited: the values that still have a place keep it, and
/// what no longer applies is dropped.
Exercise refitted(Exercise changed, const Exercise& before);

/// Something to start from on another stage.
Exercise plain_exercise(Stage stage);

/// Puts another picture in, at its own size, and keeps the factor by which it is resized.
void set_picture(Exercise& exercise, LessonPicturePtr picture);

/// The position of `index` in a list with x fastest.
Index flat_index(const Index3& index, const Index3& size);
Index3 index_at(Index flat, const Index3& size);
Index count_of(const Index3& size);
bool is_inside(const Index3& index, const Index3& size);

/// "linear with align_corners, by scale, in float16".
std::string describe(const Method& method, const Exercise& exercise);

}  // namespace voxscope
