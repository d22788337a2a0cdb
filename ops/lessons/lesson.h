#pragma once

#include <string>
#include <vector>

#include "ops/lessons/files/state_json.h"

namespace voxscope {

constexpr std::size_t most_lesson_steps = 100;
constexpr Index most_examples = 999'999;

/// Titles are plain. The other texts have **bold**, $formulas$ and {{quotes}} of the figure's numbers.
struct LessonStep {
  std::string title;
  std::string text;
  /// Something to try. It may be empty.
  std::string task;
  /// If there is one, the text is a question, and the results stay hidden until this is revealed.
  std::string answer;
  Exercise exercise;
  /// For a question that takes a typed number: the quote that gives it, without its braces.
  std::string asked;
  /// How far off that number may be, if not by the usual share.
  std::optional<double> within;
  /// The least and the greatest of the whole values that another example draws.
  std::optional<std::pair<Index, Index>> examples;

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

/// The title of a lesson or a course.
std::string title_in(const JsonPlace& document);

/// Refuses a text that is too long to be read back.
Json to_json(const Lesson& lesson, const std::filesystem::path& folder);

/// The step's exercise with values that are drawn from `seed`, alike on every machine. Seed 0 is the step as
/// it was written, and so is any seed for a step without examples.
Exercise example_of(const LessonStep& step, Index seed);

}  // namespace voxscope
