#include "ops/lessons/files/course.h"

#include <nlohmann/json.hpp>

namespace voxscope {

bool is_course(const Json& document) {
  return document.contains("format") && document["format"] == "voxscope-course";
}

Lesson parse_course(const JsonPlace& document, const std::function<Lesson(const std::string& name)>& find) {
  document.expect_format("voxscope-course", 1);
  document.allow_only({"format", "version", "title", "parts"});
  Lesson course{.title = title_in(document)};
  std::map<std::string, Lesson> found;
  for (const JsonPlace& part : document["parts"].items(most_lesson_steps)) {
    part.allow_only({"lesson", "steps"});
    const std::string name = part["lesson"].string();
    if (!found.contains(name)) found[name] = within(part["lesson"].path(), [&] { return find(name); });
    const std::vector<LessonStep>& steps = found[name].steps;
    if (part.has("steps")) {
      for (const JsonPlace& number : part["steps"].items(most_lesson_steps))
        course.steps.push_back(steps[whole_number(number, 1, static_cast<double>(steps.size())) - 1]);
    } else {
      course.steps.append_range(steps);
    }
    if (course.steps.size() > most_lesson_steps)
      part.refuse(text("brings the course to {} steps, and at most {} are allowed; split it in two",
                       course.steps.size(), most_lesson_steps));
  }
  if (course.steps.empty()) document["parts"].refuse("has no steps; name at least one lesson");
  return course;
}

const std::vector<std::string>& lesson_names() {
  static const std::vector<std::string> names{
      "linear",    "nearest",  "align-corners",     "size-or-scale", "kernels", "ringing", "splines",
      "edges",     "aliasing", "sampling",          "rotation",      "gamma",   "pooling", "thick-slices",
      "gradients", "labels",   "variance-and-rank", "precision",     "practice"};
  return names;
}

const std::vector<std::string>& built_in_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = lesson_names();
    all.emplace_back("ninety-minutes");
    return all;
  }();
  return names;
}

Json built_in_document(const std::string& name) {
  if (!std::ranges::contains(built_in_names(), name)) {
    fail(ErrorCode::bad_argument, "there is no lesson or file {:?}; the nearest lesson is {}. Use {}", name,
         nearest_name(name, built_in_names()), either(built_in_names()));
  }
  return parse_json(built_in_files().at(name));
}

Lesson built_in_lesson(const std::string& name) {
  const Json document = built_in_document(name);
  return is_course(document) ? parse_course(JsonPlace(document), built_in_lesson)
                             : parse_lesson(JsonPlace(document));
}

std::string built_in_title(const std::string& name) {
  return built_in_document(name).at("title");
}

}  // namespace voxscope
