#pragma once

// The lessons, their figures and their controls, with nothing of Qt in them.

#include "core/io/image_file.h"
#include "ops/lessons/figures/sheet.h"
#include "ops/lessons/files/course.h"
#include "ops/lessons/files/pytorch.h"
#include "ops/lessons/playing/figure_input.h"

namespace voxscope {

/// A lesson or a course, with its pictures. Errors name the file.
Lesson load_lesson(const std::filesystem::path& path);
void save_lesson(const Lesson& lesson, const std::filesystem::path& path, Overwrite overwrite);

/// Whether a word that names a lesson is a file, and not one of those that are built in.
bool is_lesson_file(const std::string& name_or_file);
Lesson lesson_named(const std::string& name_or_file);

/// With each step that has examples set to that of `seed`.
Lesson seeded(Lesson lesson, Index seed);

/// `name` is a built-in one or a file, from which the lesson's address in the page is made.
struct NamedLesson {
  std::string name;
  Lesson lesson;
};

/// Every built-in lesson and course.
std::vector<NamedLesson> whole_course();

constexpr Index largest_page = 3'000'000;

/// `blank`, which ./dev web builds, with the lessons and their pictures in it. Refuses to pass
/// `largest_page`.
std::string filled_page(const std::string& blank, const std::vector<NamedLesson>& lessons);
/// Says how to get the blank page if it is not there.
void save_page(const std::vector<NamedLesson>& lessons, const std::filesystem::path& path,
               Overwrite overwrite);

}  // namespace voxscope
