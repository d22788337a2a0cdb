#pragma once

#include <string>
#include <vector>

#include "core/pipeline/json_place.h"
#include "ops/lessons/exercise.h"

namespace voxscope {

struct LessonStep {
  std::string title;
  std::string text;
  /// Something to try. It may be empty.
  std::string task;
  /// If there is one, the text is a question, and the results stay hidden until this is revealed.
  std::string answer;
  Exercise exercise;
};

struct Lesson {
  std::string title;
  std::vector<LessonStep> steps;
};

/// Refuses a broken lesson with the place in the file and the cause.
Lesson parse_lesson(const JsonPlace& document);

}  // namespace voxscope
