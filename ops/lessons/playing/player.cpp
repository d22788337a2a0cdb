#include "ops/lessons/playing/player.h"

namespace voxscope {
namespace {

Control control_named(const FigureState& board, const std::string& name) {
  std::vector<Control> controls = controls_of(board);
  const auto found = std::ranges::find(controls, name, &Control::name);
  demand(found != controls.end(), "this figure has no {}", name);
  return std::move(*found);
}

Exercise without_choice(Exercise exercise) {
  if (auto* array = std::get_if<ArrayExercise>(&exercise)) array->chosen.reset();
  if (auto* row = std::get_if<StatisticsExercise>(&exercise)) row->chosen.reset();
  if (auto* picture = std::get_if<PictureExercise>(&exercise)) picture->magnifier.reset();
  return exercise;
}

}  // namespace

LessonPlayer::LessonPlayer(Lesson lesson, std::size_t step) {
  open(std::move(lesson), step);
}

void LessonPlayer::open(Lesson lesson, std::size_t step) {
  lesson_ = std::move(lesson);
  go_to(std::min(step, lesson_.steps.size() - 1));
}

void LessonPlayer::go_to(std::size_t step, Index example) {
  const LessonStep& next = lesson_.steps.at(step);
  step_ = step;
  example_ = next.examples ? example : 0;
  marking_ = {};
  prepared_ = board_ = board_for(example_of(next, example_), hides_answers_ && !next.answer.empty());
  announce();
}

bool LessonPlayer::is_changed() const {
  return without_choice(board_.exercise) != without_choice(prepared_.exercise);
}

void LessonPlayer::reveal() {
  board_.hidden = prepared_.hidden = false;
  if (!marking_.right) marking_ = {};
  turn();
}

void LessonPlayer::answer(const std::string& typed) {
  try {
    FigureState worked = prepared_;
    worked.hidden = false;
    marking_ = marked(step(), finished(std::move(worked)), typed);
  } catch (const Error& error) {
    marking_ = {false, as_sentence(error.what())};
  }
  marking_.right ? reveal() : announce();
}

std::string LessonPlayer::edit(const std::function<void(Exercise&)>& change) {
  Exercise changed = board_.exercise;
  std::string refusal;
  try {
    change(changed);
    changed = refitted(changed, board_.exercise);
    check(changed);
    board_.set(changed);
  } catch (const Error& error) {
    refusal = as_sentence(error.what());
  }
  announce();
  return refusal;
}

std::string LessonPlayer::enter(const std::string& name, const std::string& entry) {
  std::optional<std::size_t> focus;
  std::string refusal = edit([&](Exercise& next) {
    const Control control = control_named(board_, name);
    control.take(next, entry);
    if (control.focus) focus = control.focus(entry);
  });
  if (focus) focus_on(*focus);
  return refusal;
}

std::string LessonPlayer::nudge(const std::string& name, int steps) {
  return edit([&](Exercise& next) {
    const Control control = control_named(board_, name);
    std::vector<double> numbers = typed_numbers(control.value);
    for (double& number : numbers) number = without_dust(number + steps * control.step);
    control.take(next, join(numbers, ", "));
  });
}

std::string LessonPlayer::use_picture(const LessonPicturePtr& picture) {
  return edit([&](Exercise& next) {
    next = restaged(next, Stage::picture);
    set_picture(std::get<PictureExercise>(next), picture);
  });
}

void LessonPlayer::focus_on(std::size_t method) {
  if (!board_.methods().empty()) board_.focus = std::min(method, board_.methods().size() - 1);
  announce();
}

void LessonPlayer::turn() {
  const bool in_step = !is_changed() && board_.turns_made == prepared_.turns_made;
  if (board_.is_turning()) board_.turn();
  if (in_step) {
    prepared_.prints = board_.prints;
    prepared_.turns_made = board_.turns_made;
  } else if (prepared_.is_turning()) {
    prepared_.turn();
  }
  announce();
}

void LessonPlayer::on_change(std::function<void()> listener) {
  listener();
  listeners_.push_back(std::move(listener));
}

void LessonPlayer::adopt_board() {
  prepared_ = board_;
  example_ = 0;
}

void LessonPlayer::announce() {
  for (const auto& listener : listeners_) listener();
}

}  // namespace voxscope
