#include "widgets/lessons/lesson_session.h"

#include <QRegularExpression>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/data/error.h"
#include "widgets/theme.h"
#include "widgets/words.h"

namespace voxscope {

namespace {

Json built_in_document(const std::string& name) {
  if (!std::ranges::contains(lesson_names(), name)) {
    fail(ErrorCode::bad_argument, "there is no lesson or file {:?}; the nearest lesson is {}. Use {}", name,
         nearest_name(name, lesson_names()), either(lesson_names()));
  }
  return parse_json(std::string_view(resource(qt("lessons/" + name + ".json"))));
}

}  // namespace

LessonSession::LessonSession(Lesson lesson) {
  // Slow enough for a class to watch the picture wear.
  turner_.setInterval(40);
  turner_.setSingleShot(true);
  turner_.callOnTimeout([this] {
    if (board_.is_turning()) board_.turn();
    announce();
  });
  open(std::move(lesson));
}

void LessonSession::open(Lesson lesson) {
  saved_ = lesson_ = std::move(lesson);
  go_to(0);
}

void LessonSession::go_to(std::size_t step) {
  step_ = step;
  board_ = board_for(lesson_.steps.at(step).exercise, !editing_ && !lesson_.steps[step].answer.empty());
  announce();
}

void LessonSession::reveal() {
  board_.hidden = false;
  if (board_.is_turning()) board_.turn();
  announce();
}

std::string LessonSession::edit(const std::function<void(Exercise&)>& change) {
  Exercise changed = board_.exercise;
  std::string refusal;
  try {
    change(changed);
    if (changed.stage == board_.exercise.stage) changed = refitted(changed, board_.exercise);
    check(changed);
    board_.set(changed);
  } catch (const Error& error) {
    refusal = error.what();
  }
  announce();
  return refusal;
}

void LessonSession::choose(const std::optional<CellAddress>& place, std::size_t method) {
  board_.focus = method;
  edit([&](Exercise& exercise) {
    exercise.chosen = place;
    exercise.point.reset();
  });
}

void LessonSession::focus_on(std::size_t method) {
  board_.focus = std::min(method, board_.exercise.methods.size() - 1);
  announce();
}

void LessonSession::set_editing(bool editing) {
  editing_ = editing;
  // What was set up while teaching is often the reason to edit.
  editing ? reveal() : go_to(step_);
}

void LessonSession::rewrite(const std::function<void(Lesson&)>& change) {
  change(lesson_);
  announce();
}

void LessonSession::keep_figure() {
  lesson_.steps[step_].exercise = board_.exercise;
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

void LessonSession::on_change(std::function<void()> listener) {
  listener();
  listeners_.push_back(std::move(listener));
}

void LessonSession::announce() {
  if (board_.is_turning() && !turner_.isActive()) turner_.start();
  for (const auto& listener : listeners_) listener();
}

const std::vector<std::string>& lesson_names() {
  static const std::vector<std::string> names{
      "linear",  "nearest",      "align-corners", "size-or-scale", "kernels",           "ringing",
      "splines", "edges",        "aliasing",      "sampling",      "rotation",          "gamma",
      "pooling", "thick-slices", "gradients",     "labels",        "variance-and-rank", "precision"};
  return names;
}

Lesson built_in_lesson(const std::string& name) {
  const Json document = built_in_document(name);
  return parse_lesson(JsonPlace(document));
}

std::string built_in_title(const std::string& name) {
  return built_in_document(name).at("title");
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

Index typed_whole(const std::string& typed) {
  const double number = typed_number(typed);
  if (number != std::floor(number) || std::abs(number) > 1e9)
    fail(ErrorCode::bad_argument, "{} will not do; use a small whole number", number);
  return static_cast<Index>(number);
}

}  // namespace voxscope
