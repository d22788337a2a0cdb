#include "widgets/lessons/lesson_session.h"

namespace voxscope {

LessonSession::LessonSession(Lesson lesson) : LessonPlayer(std::move(lesson)), saved_(lesson_) {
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
  hides_answers_ = !editing;
  // What was set up while teaching is often the reason to edit.
  editing ? reveal() : go_to(step_);
}

void LessonSession::rewrite(const std::function<void(Lesson&)>& change) {
  change(lesson_);
  announce();
}

void LessonSession::keep_figure() {
  lesson_.steps[step_].exercise = board().exercise;
  adopt_board();
  announce();
}

void LessonSession::add_step() {
  // A new lesson's first step is only a place for one.
  const bool is_blank = lesson_.steps.size() == 1 && step() == LessonStep{.exercise = step().exercise};
  if (!is_blank) lesson_.steps.emplace(lesson_.steps.begin() + static_cast<Index>(++step_));
  lesson_.steps[step_].title = text("Step {}", lesson_.steps.size());
  keep_figure();
}

void LessonSession::move_step(int places) {
  std::swap(lesson_.steps.at(step_), lesson_.steps.at(step_ + places));
  step_ += places;
  announce();
}

void LessonSession::remove_step() {
  lesson_.steps.erase(lesson_.steps.begin() + static_cast<Index>(step_));
  go_to(std::min(step_, lesson_.steps.size() - 1));
}

void LessonSession::mark_saved() {
  saved_ = lesson_;
  announce();
}

void LessonSession::set_large_type(bool large) {
  large_type_ = large;
  announce();
}

}  // namespace voxscope
