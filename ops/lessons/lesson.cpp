#include "ops/lessons/lesson.h"

#include <nlohmann/json.hpp>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr int latest_version = 2;
constexpr std::size_t title_bytes = 200;
// Version 1 allowed half of this, and escaping its text may double it.
constexpr std::size_t text_bytes = 8000;

std::string prose(const JsonPlace& place, const std::string& key, std::size_t most_bytes) {
  const std::string words = place[key].string();
  if (words.size() > most_bytes)
    place[key].refuse(text("has {} bytes, and at most {} are allowed", words.size(), most_bytes));
  return trim(words).empty() ? "" : printable(words);
}

// Version 1 has no markup, so its signs stand for themselves.
std::string as_markup(const std::string& plain) {
  std::string markup;
  for (const char letter : plain) {
    if (letter == '*' || letter == '$' || letter == '\\') markup += '\\';
    markup += letter;
  }
  return markup;
}

LessonStep words_of(const JsonPlace& step, int version) {
  step.allow_only({"title", "text", "try", "answer", "state"});
  const auto markup = [&](const std::string& key) {
    return version < 2 ? as_markup(prose(step, key, text_bytes / 2)) : prose(step, key, text_bytes);
  };
  return {prose(step, "title", title_bytes), markup("text"), step.has("try") ? markup("try") : "",
          step.has("answer") ? markup("answer") : ""};
}

}  // namespace

Lesson parse_lesson(const JsonPlace& document, const std::filesystem::path& folder, const ImageOpener& open) {
  document.expect_format("voxscope-lesson", latest_version);
  document.allow_only({"format", "version", "title", "steps"});
  const auto version = static_cast<int>(document["version"].number());
  StateReader states(version, folder, open);
  Lesson lesson{.title = prose(document, "title", title_bytes)};
  for (const JsonPlace& step : document["steps"].items(most_lesson_steps)) {
    lesson.steps.push_back(words_of(step, version));
    lesson.steps.back().exercise = states.read(step["state"]);
  }
  if (lesson.steps.empty()) document["steps"].refuse("is empty; give at least one step");
  return lesson;
}

Json to_json(const Lesson& lesson, const std::filesystem::path& folder) {
  Json document{{"format", "voxscope-lesson"}, {"version", latest_version}, {"title", lesson.title}};
  for (const LessonStep& step : lesson.steps) {
    Json entry{{"title", step.title}, {"text", step.text}};
    if (!step.answer.empty()) entry["answer"] = step.answer;
    if (!step.task.empty()) entry["try"] = step.task;
    entry["state"] = to_json(step.exercise, folder);
    document["steps"].push_back(std::move(entry));
  }
  // What is saved must open again.
  const JsonPlace written(document);
  prose(written, "title", title_bytes);
  for (const JsonPlace& step : written["steps"].items(most_lesson_steps)) words_of(step, latest_version);
  return document;
}

}  // namespace voxscope
