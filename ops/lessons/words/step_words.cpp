#include "ops/lessons/words/step_words.h"

#include <cmath>

#include "ops/lessons/words/quotes.h"

namespace voxscope {
namespace {

// Of the number, or of 1 if that is more: two decimals or three digits will do.
constexpr double usual_tolerance = 0.005;

std::vector<double> asked_number(const LessonStep& step, const FigureState& board) {
  std::vector<double> numbers = quoted_numbers(step.asked, board);
  demand(numbers.size() <= 1, "that is {} numbers; pick one with \"at\"", numbers.size());
  return numbers;
}

}  // namespace

StepWords words_of(const LessonStep& step, const FigureState& board) {
  StepWords words;
  const auto read = [&](std::string_view key, const std::string& markup) {
    std::vector<std::string> mistakes;
    Phrase phrase = parse_markup(with_quotes_filled(markup, board, mistakes), mistakes);
    for (const std::string& mistake : mistakes) words.mistakes.push_back(text("{}: {}", key, mistake));
    return phrase;
  };
  words.text = read("text", step.text);
  words.answer = read("answer", step.answer);
  words.task = read("try", step.task);
  try {
    if (!step.asked.empty()) asked_number(step, board);
  } catch (const Error& error) {
    words.mistakes.push_back(text("ask: {}", error.what()));
  }
  return words;
}

Marking marked(const LessonStep& step, const FigureState& board, const std::string& typed) {
  const double given = typed_number(typed);
  const double computed = asked_number(step, board).at(0);
  const double tolerance = step.within.value_or(usual_tolerance * std::max(1.0, std::abs(computed)));
  // A half that was rounded lies exactly on the limit.
  if (std::isfinite(computed) && std::abs(given - computed) <= tolerance * (1 + 1e-9))
    return {true, text("Right: it is {}.", plain_number(computed))};
  return {false, text("{} is too {}. Try again, or reveal the answer.", plain_number(given),
                      given < computed ? "low" : "high")};
}

std::vector<double> typed_numbers(const std::string& typed) {
  std::string spaced = typed;
  for (const char* separator : {",", ";", "[", "]", "×", "\t", "\n", "\u00a0"})
    spaced = replaced_in(std::move(spaced), separator, " ");
  std::vector<double> numbers;
  for (const std::string_view word : split(spaced, ' ')) {
    if (!word.empty()) numbers.push_back(typed_number(std::string(word)));
  }
  demand(!numbers.empty(), "nothing was typed; type a number such as 2.5");
  return numbers;
}

double typed_number(const std::string& typed) {
  const std::optional<double> number = parse_number(replaced_in(typed, "−", "-"));
  demand(number && std::isfinite(*number), "“{:.20}” is not a number; type one such as 2.5", typed);
  return *number;
}

Index typed_whole(const std::string& typed) {
  const double number = typed_number(typed);
  demand(number == std::floor(number) && std::abs(number) <= 1e9, "{} will not do; use a small whole number",
         number);
  return static_cast<Index>(number);
}

std::string as_sentence(std::string_view refusal) {
  return text("{}{}.", uppercase(refusal.substr(0, 1)), refusal.substr(1));
}

std::string replaced_in(std::string words, std::string_view from, std::string_view to) {
  for (std::size_t at = words.find(from); at != std::string::npos; at = words.find(from, at + to.size()))
    words.replace(at, from.size(), to);
  return words;
}

}  // namespace voxscope
