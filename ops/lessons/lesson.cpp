#include "ops/lessons/lesson.h"

#include <nlohmann/json.hpp>
#include <random>

#include "ops/lessons/words/step_words.h"

namespace voxscope {
namespace {

constexpr int latest_version = 3;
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

LessonStep texts_from(const JsonPlace& step, int version) {
  step.allow_only({"title", "text", "try", "answer", "ask", "within", "examples", "state"});
  const auto markup = [&](const std::string& key) {
    const std::string words =
        version < 2 ? as_markup(prose(step, key, text_bytes / 2)) : prose(step, key, text_bytes);
    // Before version 3 there were no quotes.
    return version < 3 ? replaced_in(words, "{{", "\\{{") : words;
  };
  return {prose(step, "title", title_bytes), markup("text"), step.has("try") ? markup("try") : "",
          step.has("answer") ? markup("answer") : ""};
}

bool has_typed_values(Exercise exercise) {
  const std::vector<double>* values = editable_values(exercise);
  return values != nullptr && !values->empty();
}

// An edit may have left a step with a figure that its examples do not suit.
bool has_examples(const LessonStep& step) {
  if (!step.examples || !has_typed_values(step.exercise)) return false;
  return !use_of(step.exercise).labels ||
         (step.examples->first >= 0 && step.examples->second <= greatest_label);
}

void read_practice(const JsonPlace& place, int version, LessonStep& step) {
  for (const std::string key : {"ask", "within", "examples"}) {
    if (version < 3 && place.has(key))
      place[key].refuse(text(R"(is unknown to version {}; set "version" to 3)", version));
  }
  if (place.has("ask") || place.has("within")) {
    step.asked = prose(place, "ask", title_bytes);
    if (step.answer.empty()) place["ask"].refuse(R"(needs an "answer", which is shown afterwards)");
    if (place.has("within")) step.within = place["within"].number(0, 1e18);
  }
  if (!place.has("examples")) return;
  const std::vector<JsonPlace> ends = place["examples"].items(2);
  if (ends.size() != 2) place["examples"].refuse_type("[least, greatest]");
  if (!has_typed_values(step.exercise)) place["examples"].refuse(R"(needs a state with "values")");
  const bool labels = use_of(step.exercise).labels;
  const double most = labels ? greatest_label : 1e6;
  const Index least = whole_number(ends[0], labels ? 0 : -most, most - 1);
  step.examples = {least, whole_number(ends[1], static_cast<double>(least + 1), most)};
}

}  // namespace

Lesson parse_lesson(const JsonPlace& document, const std::filesystem::path& folder, const ImageOpener& open) {
  document.expect_format("voxscope-lesson", latest_version);
  document.allow_only({"format", "version", "title", "steps"});
  const auto version = static_cast<int>(document["version"].number());
  StateReader states(version, folder, open);
  Lesson lesson{.title = title_in(document)};
  for (const JsonPlace& step : document["steps"].items(most_lesson_steps)) {
    lesson.steps.push_back(texts_from(step, version));
    lesson.steps.back().exercise = states.read(step["state"]);
    read_practice(step, version, lesson.steps.back());
  }
  if (lesson.steps.empty()) document["steps"].refuse("is empty; give at least one step");
  return lesson;
}

std::string title_in(const JsonPlace& document) {
  return prose(document, "title", title_bytes);
}

Json to_json(const Lesson& lesson, const std::filesystem::path& folder) {
  Json document{{"format", "voxscope-lesson"}, {"version", latest_version}, {"title", lesson.title}};
  for (const LessonStep& step : lesson.steps) {
    Json entry{{"title", step.title}, {"text", step.text}};
    if (!step.answer.empty()) entry["answer"] = step.answer;
    if (!step.task.empty()) entry["try"] = step.task;
    if (!step.asked.empty() && !step.answer.empty()) {
      entry["ask"] = step.asked;
      if (step.within) entry["within"] = *step.within;
    }
    if (has_examples(step)) entry["examples"] = *step.examples;
    entry["state"] = to_json(step.exercise, folder);
    document["steps"].push_back(std::move(entry));
  }
  // What is saved must open again.
  const JsonPlace written(document);
  title_in(written);
  for (const JsonPlace& step : written["steps"].items(most_lesson_steps)) {
    texts_from(step, latest_version);
    if (step.has("ask")) prose(step, "ask", title_bytes);
  }
  return document;
}

Exercise example_of(const LessonStep& step, Index seed) {
  Exercise exercise = step.exercise;
  if (seed == 0 || !has_examples(step)) return exercise;
  // The standard fixes the engine's numbers, but not those of its distributions.
  std::mt19937 random(static_cast<std::uint32_t>(seed));
  const auto [least, greatest] = *step.examples;
  for (double& value : *editable_values(exercise))
    value = static_cast<double>(least + static_cast<Index>(random()) % (greatest - least + 1));
  return exercise;
}

}  // namespace voxscope
