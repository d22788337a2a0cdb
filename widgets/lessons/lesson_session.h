#pragma once

#include <QTimer>
#include <functional>

#include "app/library/lessons.h"
#include "widgets/lessons/figure_state.h"

namespace voxscope {

/// A lesson, the step that it is at, and what has been changed there.
class LessonSession {
 public:
  explicit LessonSession(Lesson lesson);

  void open(Lesson lesson);
  const Lesson& lesson() const { return lesson_; }
  std::size_t step_index() const { return step_; }
  const LessonStep& step() const { return lesson_.steps[step_]; }
  /// Prepares a step afresh.
  void go_to(std::size_t step);
  void reveal();

  const FigureState& board() const { return board_; }
  /// Returns why the change is refused, or else nothing.
  std::string edit(const std::function<void(Exercise&)>& change);
  void choose(const std::optional<CellAddress>& place, std::size_t method);
  void focus_on(std::size_t method);

  /// While a lesson is edited, no result is hidden.
  bool is_editing() const { return editing_; }
  void set_editing(bool editing);
  /// For the words. The steps keep their number and their figures.
  void rewrite(const std::function<void(Lesson&)>& change);
  /// Whether the board is being edited into something that its step does not hold.
  bool has_new_figure() const { return editing_ && board_.exercise != step().exercise; }
  void keep_figure();
  /// With the board's figure, after the current step.
  void add_step();
  void move_step(int places);
  void remove_step();

  bool has_unsaved_work() const { return lesson_ != saved_ || has_new_figure(); }
  void mark_saved();
  void discard_work() { open(saved_); }

  bool large_type() const { return large_type_; }
  void set_large_type(bool large);

  /// Calls `listener` now too.
  void on_change(std::function<void()> listener);

 private:
  void announce();

  Lesson lesson_;
  Lesson saved_;
  std::size_t step_ = 0;
  FigureState board_;
  bool editing_ = false;
  bool large_type_ = false;
  QTimer turner_;
  std::vector<std::function<void()>> listeners_;
};

/// In the order in which they build on each other.
const std::vector<std::string>& lesson_names();
Lesson built_in_lesson(const std::string& name);
/// Without drawing its pictures.
std::string built_in_title(const std::string& name);

/// Numbers between commas or spaces. Refuses anything else, naming it.
std::vector<double> typed_numbers(const std::string& typed);
double typed_number(const std::string& typed);
Index typed_whole(const std::string& typed);

}  // namespace voxscope
