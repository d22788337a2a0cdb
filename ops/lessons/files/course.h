#pragma once

#include "ops/lessons/lesson.h"

// A course gathers steps from several lessons, and is then taught as one lesson.
namespace voxscope {

bool is_course(const Json& document);

/// `find` gives the lesson that a part names. Refuses a mistake with its place in the file.
Lesson parse_course(const JsonPlace& document, const std::function<Lesson(const std::string& name)>& find);

/// The lessons that come with Voxscope, in the order in which they build on each other.
const std::vector<std::string>& lesson_names();
/// Those, and then the courses.
const std::vector<std::string>& built_in_names();
/// Refuses an unknown name, naming the nearest.
Json built_in_document(const std::string& name);
Lesson built_in_lesson(const std::string& name);
/// Without drawing its pictures.
std::string built_in_title(const std::string& name);

/// The files of resources/lessons and resources/courses by their names. CMake writes this function.
std::map<std::string, std::string_view> built_in_files();

}  // namespace voxscope
