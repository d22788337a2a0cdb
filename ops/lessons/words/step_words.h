#pragma once

#include "ops/lessons/figure_state.h"
#include "ops/lessons/lesson.h"
#include "ops/lessons/words/markup.h"

namespace voxscope {

/// A step's texts, ready to be shown.
struct StepWords {
  Phrase text;
  Phrase answer;
  Phrase task;
  /// Quotes and formulas that could not be read, each after its key in the file. They are shown as typed.
  std::vector<std::string> mistakes;
};

/// With the numbers of `board`, which is the step's figure as it was prepared.
StepWords words_of(const LessonStep& step, const FigureState& board);

/// How a typed number compares with the computed one.
struct Marking {
  bool right = false;
  std::string words;
};

/// Refuses what is no number. `board` has made its turns.
Marking marked(const LessonStep& step, const FigureState& board, const std::string& typed);

/// Numbers between commas or spaces. Refuses anything else, naming it.
std::vector<double> typed_numbers(const std::string& typed);
double typed_number(const std::string& typed);
Index typed_whole(const std::string& typed);

/// A refusal, with a capital letter and a full stop.
std::string as_sentence(std::string_view refusal);

/// With every `from` replaced.
std::string replaced_in(std::string words, std::string_view from, std::string_view to);

}  // namespace voxscope
