#include "widgets/lessons/lesson_session.h"

namespace voxscope {

LessonSession::LessonSession(Lesson lesson) : LessonPlayer(lesson), saved_(std::move(lesson)) {
  // Slow enough for a class to watch the picture wear.
  turner_.setInterval(40);
  turner_.setSingleShot(true);
  turner_.callOnTimeout([this] { turn(); });
  on_change([this] {
    if (is_turning() && !turner_.isActive()) turner_.start();
  });
}

void LessonSession::start(Lesson lesson) {
  saved_ = lesson;
  open(std::move(lesson));
}

void LessonSession::set_editing(bool editing) {
  set_hides_answers(!editing);
  // What was set up while teaching is often the reason to edit.
  editing ? reveal() : go_to(step_index());
}

void LessonSession::rewrite(const std::function<void(Lesson&)>& change) {
  change(own_lesson());
  announce();
}

void LessonSession::keep_figure() {
  own_lesson().steps[step_index()].exercise = board().exercise;
  adopt_board();
  announce();
}

void LessonSession::add_step() {
  std::vector<LessonStep>& steps = own_lesson().steps;
  // A new lesson's first step is only a place for one.
  if (steps.size() > 1 || step() != LessonStep{.exercise = step().exercise}) {
    follow_step(step_index() + 1);
    steps.emplace(steps.begin() + static_cast<Index>(step_index()));
  }
  steps[step_index()].title = text("Step {}", steps.size());
  keep_figure();
}

void LessonSession::move_step(int places) {
  std::swap(own_lesson().steps.at(step_index()), own_lesson().steps.at(step_index() + places));
  follow_step(step_index() + places);
  announce();
}

void LessonSession::remove_step() {
  std::vector<LessonStep>& steps = own_lesson().steps;
  steps.erase(steps.begin() + static_cast<Index>(step_index()));
  go_to(std::min(step_index(), steps.size() - 1));
}

void LessonSession::mark_saved() {
  saved_ = lesson();
  announce();
}

void LessonSession::set_large_type(bool large) {
  large_type_ = large;
  announce();
}

}  // namespace voxscope
