#pragma once

#include "ops/lessons/playing/controls.h"
#include "ops/lessons/words/step_words.h"

namespace voxscope {

/// A lesson, the step that it is at, and what has been changed there. Each edit returns why it is refused, or
/// else nothing.
class LessonPlayer {
 public:
  explicit LessonPlayer(Lesson lesson, std::size_t step = 0);

  void open(Lesson lesson, std::size_t step = 0);
  const Lesson& lesson() const { return lesson_; }
  std::size_t step_index() const { return step_; }
  const LessonStep& step() const { return lesson_.steps[step_]; }
  /// Prepares a step afresh, with the values of an example if that is not 0.
  void go_to(std::size_t step, Index example = 0);
  Index example() const { return example_; }
  void another_example() { go_to(step_, example_ % most_examples + 1); }
  void reset() { go_to(step_, example_); }
  /// Whether the figure is no longer the one that the text speaks of. A choice of cell is no change.
  bool is_changed() const;

  StepWords words() const { return words_of(step(), prepared_); }
  void reveal();
  /// A right answer reveals the results.
  void answer(const std::string& typed);
  /// Of the last answer that was typed at this step.
  const Marking& marking() const { return marking_; }

  const FigureState& board() const { return board_; }
  std::string edit(const std::function<void(Exercise&)>& change);
  /// Makes an entry in the control of that name.
  std::string enter(const std::string& name, const std::string& entry);
  /// Moves the numbers of a field by so many of its steps.
  std::string nudge(const std::string& name, int steps);
  std::string use_picture(const LessonPicturePtr& picture);
  void focus_on(std::size_t method);

  /// A front end calls `turn` for as long as this holds, with time to look between the calls.
  bool is_turning() const { return board_.is_turning() || prepared_.is_turning(); }
  void turn();

  /// Calls `listener` now too.
  void on_change(std::function<void()> listener);

 protected:
  /// Takes the step's words from the figure as it is now.
  void adopt_board();
  void announce();
  Lesson& own_lesson() { return lesson_; }
  /// For a step that has a new place. Its figure stays as it is.
  void follow_step(std::size_t step) { step_ = step; }
  bool hides_answers() const { return hides_answers_; }
  void set_hides_answers(bool hides) { hides_answers_ = hides; }

 private:
  Lesson lesson_;
  std::size_t step_ = 0;
  bool hides_answers_ = true;
  Index example_ = 0;
  FigureState board_;
  /// As the step began, for its quotes.
  FigureState prepared_;
  Marking marking_;
  std::vector<std::function<void()>> listeners_;
};

}  // namespace voxscope
