#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/library/text_files.h"
#include "core/base/text.h"
#include "ops/lessons/pytorch.h"
#include "ops/lessons/solution.h"

namespace voxscope::cli {
namespace {

std::string listing_of(const Exercise& exercise) {
  constexpr std::size_t most_shown = 64;
  std::string lines;
  for (std::size_t i = 0; const std::vector<double>& result : results_of(exercise)) {
    std::vector<std::string> numbers;
    for (const double number : result | std::views::take(most_shown)) numbers.push_back(plain_number(number));
    std::string shown = join(numbers, " ") + (result.size() > most_shown ? " …" : "");
    if (exercise.picture) {
      const auto [low, high] = std::ranges::minmax(result);
      shown = text("{}, from {} to {}", describe_size(exercise.to), plain_number(low), plain_number(high));
    }
    lines += text("   {}: {}\n",
                  exercise.stage == Stage::statistics
                      ? std::array{"mean", "k-th value", "variance", "textbook variance"}.at(i)
                      : describe(exercise.methods[i], exercise),
                  shown);
    ++i;
  }
  return lines;
}

ExitCode check_lesson(const Arguments& arguments, Console& console) {
  const Lesson lesson = load_lesson(arguments.one("FILE"));
  Json steps = Json::array();
  std::string listing = lesson.title + '\n';
  for (int number = 0; const LessonStep& step : lesson.steps) {
    if (arguments.has("--json")) {
      steps.push_back({{"title", step.title},
                       {"results", results_of(step.exercise)},
                       {"pytorch", as_pytorch(step.exercise)}});
    } else {
      listing += text("{}. {}\n{}", ++number, step.title, listing_of(step.exercise));
    }
  }
  console.result(arguments.has("--json") ? to_text(Json{{"title", lesson.title}, {"steps", steps}})
                                         : printable(listing));
  return done;
}

}  // namespace

Command lesson_command() {
  return {.name = "lesson",
          .summary = "Check a lesson file, and print the numbers of each step",
          .description = "To teach from it, use voxscope-gui --lesson FILE.",
          .options = {{"FILE", "FILE", "A lesson."}, json_option()},
          .examples = {{"mine.json --json", "each step's results, and a PyTorch program that prints them"}},
          .run = check_lesson};
}

}  // namespace voxscope::cli
