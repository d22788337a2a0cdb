#include <nlohmann/json.hpp>

#include "app/library/lessons.h"
#include "app/library/text_files.h"

namespace voxscope {
namespace {

Lesson lesson_in(const Json& document, const std::filesystem::path& path) {
  const auto open = [](const std::filesystem::path& file) { return read_file(file).source; };
  return within(path, [&] { return parse_lesson(JsonPlace(document), folder_of(path), open); });
}

// A course cannot name a course's file, so none can hold itself.
Lesson part_of_course(const std::string& name, const std::filesystem::path& folder) {
  if (std::ranges::contains(built_in_names(), name) || !name.contains('.')) return built_in_lesson(name);
  const Json document = load_json(folder / name);
  demand(!is_course(document), "{} is a course; name its lessons instead", name);
  return lesson_in(document, folder / name);
}

}  // namespace

Lesson load_lesson(const std::filesystem::path& path) {
  const Json document = load_json(path);
  if (!is_course(document)) return lesson_in(document, path);
  const auto find = [&](const std::string& name) { return part_of_course(name, folder_of(path)); };
  return within(path, [&] { return parse_course(JsonPlace(document), find); });
}

void save_lesson(const Lesson& lesson, const std::filesystem::path& path, Overwrite overwrite) {
  const std::string words = within(path, [&] { return to_text(to_json(lesson, folder_of(path))); });
  if (std::ssize(words) > max_json_bytes) {
    fail(ErrorCode::too_large, "{}: the lesson takes {}, and at most {} can be opened; split it in two",
         path.string(), byte_count(words.size()), byte_count(max_json_bytes));
  }
  save_text(words, path, overwrite);
}

bool is_lesson_file(const std::string& name_or_file) {
  std::error_code unknown;
  return !std::ranges::contains(built_in_names(), name_or_file) &&
         (name_or_file.find_first_of("./") != std::string::npos ||
          std::filesystem::exists(name_or_file, unknown));
}

Lesson lesson_named(const std::string& name_or_file) {
  return is_lesson_file(name_or_file) ? load_lesson(name_or_file) : built_in_lesson(name_or_file);
}

Lesson seeded(Lesson lesson, Index seed) {
  for (LessonStep& step : lesson.steps) step.exercise = example_of(step, seed);
  return lesson;
}

std::vector<NamedLesson> whole_course() {
  std::vector<NamedLesson> lessons;
  for (const std::string& name : built_in_names()) lessons.push_back({name, built_in_lesson(name)});
  return lessons;
}

}  // namespace voxscope
