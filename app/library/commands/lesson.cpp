#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/text_files.h"
#include "core/base/text.h"
#include "ops/lessons/pytorch.h"
#include "ops/lessons/solution.h"

namespace voxscope {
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

bool check_lesson(const Settings& given, Console& console) {
  const Lesson lesson = load_lesson(given.words("file"));
  const auto as_json = [&] {
    Json steps = Json::array();
    for (const LessonStep& step : lesson.steps)
      steps.push_back({{"title", step.title},
                       {"results", results_of(step.exercise)},
                       {"pytorch", as_pytorch(step.exercise)}});
    return Json{{"title", lesson.title}, {"steps", steps}};
  };
  console.reply(as_json, [&] {
    std::string listing = lesson.title + '\n';
    for (int number = 0; const LessonStep& step : lesson.steps)
      listing += text("{}. {}\n{}", ++number, step.title, listing_of(step.exercise));
    return listing;
  });
  return true;
}

}  // namespace

Command lesson_command() {
  return {.name = "lesson",
          .topic = Topic::learning,
          .summary = "Check a lesson file, and print the numbers of each step",
          .description = "To teach from it, use voxscope-gui --lesson FILE.",
          .parameters = {argument("file", "FILE", "A lesson."), json_option()},
          .examples = {{"mine.json --json", "each step's results, and a PyTorch program that prints them"}},
          .keys = {{"title, steps",
                    "Each step has its title, its results, and under pytorch a program that prints them."}},
          .run = check_lesson};
}

}  // namespace voxscope
