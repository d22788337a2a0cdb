#pragma once

#include <functional>

#include "ops/lessons/lesson.h"
#include "ops/lessons/solution.h"

namespace voxscope {

/// All that a figure shows.
struct Board {
  Exercise exercise;
  /// One for each method.
  std::vector<Solution> solutions;
  /// A question is open, so no result may show.
  bool hidden = false;
  /// The method whose weights light up an input that two share.
  std::size_t focus = 0;

  /// Whether a cell is one that is computed, and not one that is given.
  bool is_result(const Place& place) const { return place.in_input == exercise.backward; }
};

/// A lesson, the step that it is at, and what has been changed there.
class LessonSession {
 public:
  explicit LessonSession(Lesson lesson) { open(std::move(lesson)); }

  void open(Lesson lesson);
  const Lesson& lesson() const { return lesson_; }
  std::size_t step_index() const { return step_; }
  const LessonStep& step() const { return lesson_.steps[step_]; }
  /// Prepares a step afresh.
  void go_to(std::size_t step);
  void reveal();

  const Board& board() const { return board_; }
  /// Returns why the change is refused, or else nothing.
  std::string edit(const std::function<void(Exercise&)>& change);
  void choose(const std::optional<Place>& place, std::size_t method);

  bool large_type() const { return large_type_; }
  void set_large_type(bool large);

  /// Calls `listener` now too.
  void on_change(std::function<void()> listener);

 private:
  void show(Exercise exercise);

  Lesson lesson_;
  std::size_t step_ = 0;
  Board board_;
  bool large_type_ = false;
  std::vector<std::function<void()>> listeners_;
};

/// In the order in which they build on each other.
const std::vector<std::string>& lesson_names();
Lesson built_in_lesson(const std::string& name);

/// Numbers between commas or spaces. Refuses anything else, naming it.
std::vector<double> typed_numbers(const std::string& typed);
double typed_number(const std::string& typed);

}  // namespace voxscope
