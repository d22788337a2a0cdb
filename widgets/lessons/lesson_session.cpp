#include "widgets/lessons/lesson_session.h"

#include <QRegularExpression>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/data/error.h"
#include "widgets/theme.h"
#include "widgets/words.h"

namespace voxscope {

void LessonSession::open(Lesson lesson) {
  lesson_ = std::move(lesson);
  go_to(0);
}

void LessonSession::go_to(std::size_t step) {
  step_ = step;
  board_ = {.hidden = !lesson_.steps.at(step).answer.empty()};
  // The method that reads more cells has more to show.
  const Exercise& exercise = lesson_.steps[step].exercise;
  const auto links = [&](const Method& method) { return solve(exercise, method).links.size(); };
  board_.focus = std::ranges::max_element(exercise.methods, {}, links) - exercise.methods.begin();
  show(exercise);
}

void LessonSession::reveal() {
  board_.hidden = false;
  show(board_.exercise);
}

std::string LessonSession::edit(const std::function<void(Exercise&)>& change) {
  Exercise changed = board_.exercise;
  std::string refusal;
  try {
    change(changed);
    if (changed.stage == board_.exercise.stage) changed = refitted(changed, board_.exercise);
    check(changed);
  } catch (const Error& error) {
    changed = board_.exercise;
    refusal = error.what();
  }
  show(changed);
  return refusal;
}

void LessonSession::choose(const std::optional<Place>& place, std::size_t method) {
  board_.focus = method;
  edit([&](Exercise& exercise) {
    exercise.chosen = place;
    exercise.point.reset();
  });
}

void LessonSession::set_large_type(bool large) {
  large_type_ = large;
  show(board_.exercise);
}

void LessonSession::on_change(std::function<void()> listener) {
  listener();
  listeners_.push_back(std::move(listener));
}

void LessonSession::show(Exercise exercise) {
  board_.exercise = std::move(exercise);
  board_.solutions.clear();
  for (const Method& method : board_.exercise.methods)
    board_.solutions.push_back(solve(board_.exercise, method));
  board_.focus = std::min(board_.focus, board_.solutions.size() - 1);
  for (const auto& listener : listeners_) listener();
}

const std::vector<std::string>& lesson_names() {
  static const std::vector<std::string> names{
      "linear",  "nearest",   "align-corners", "size-or-scale",     "aliasing",
      "pooling", "gradients", "labels",        "variance-and-rank", "precision"};
  return names;
}

Lesson built_in_lesson(const std::string& name) {
  if (!std::ranges::contains(lesson_names(), name)) {
    fail(ErrorCode::bad_argument, "there is no lesson or file {:?}; the nearest lesson is {}. Use {}", name,
         nearest_name(name, lesson_names()), either(lesson_names()));
  }
  const Json document = parse_json(std::string_view(resource(qt("lessons/" + name + ".json"))));
  return parse_lesson(JsonPlace(document));
}

std::vector<double> typed_numbers(const std::string& typed) {
  static const QRegularExpression separators(R"([\s,;\[\]×]+)");
  std::vector<double> numbers;
  for (const QString& word : qt(typed).split(separators, Qt::SkipEmptyParts))
    numbers.push_back(typed_number(word.toStdString()));
  if (numbers.empty()) fail(ErrorCode::bad_argument, "nothing was typed; type a number such as 2.5");
  return numbers;
}

double typed_number(const std::string& typed) {
  const std::optional<double> number = parse_number(qt(typed).trimmed().replace("−", "-").toStdString());
  if (!number || !std::isfinite(*number))
    fail(ErrorCode::bad_argument, "“{}” is not a number; type one such as 2.5",
         qt(typed).left(20).toStdString());
  return *number;
}

}  // namespace voxscope
