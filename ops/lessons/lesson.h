#pragma once

#include <string>
#include <vector>

#include "ops/lessons/state_json.h"

namespace voxscope {

constexpr std::size_t most_lesson_steps = 100;

/// Titles are plain. The other texts have **bold** and $formulas$, and a backslash keeps a sign as it is.
struct LessonStep {
  std::string title;
  std::string text;
  /// Something to try. It may be empty.
  std::string task;
  /// If there is one, the text is a question, and the results stay hidden until this is revealed.
  std::string answer;
  Exercise exercise;

  bool operator==(const LessonStep&) const = default;
};

struct Lesson {
  std::string title;
  std::vector<LessonStep> steps;

  bool operator==(const Lesson&) const = default;
};

/// Refuses a broken lesson or a missing picture with the place in the file and the cause. The files of
/// pictures are relative to `folder`.
Lesson parse_lesson(const JsonPlace& document, const std::filesystem::path& folder = {},
                    const ImageOpener& open = {});

/// Refuses a text that is too long to be read back.
Json to_json(const Lesson& lesson, const std::filesystem::path& folder);

}  // namespace voxscope
