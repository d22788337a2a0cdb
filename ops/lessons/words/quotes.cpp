#include "ops/lessons/words/quotes.h"

#include <algorithm>
#include <cmath>

#include "ops/lessons/words/markup.h"

namespace voxscope {
namespace {

using Row = std::vector<double>;

// NAME [of METHOD] [at PLACE]
struct Quote {
  std::string name;
  std::size_t method = 0;
  std::optional<double> at;
};

// What a view can be asked for. Only the one that is named is computed.
using Offers = std::map<std::string, std::function<Row()>>;

Quote parsed(std::string_view typed, std::size_t methods) {
  std::vector<std::string_view> words = split(typed, ' ');
  std::erase(words, "");
  demand(words.size() % 2 == 1, "a quote is a name, and then maybe \"of\" a method and \"at\" a place");
  Quote quote{std::string(words[0])};
  for (std::size_t i = 1; i < words.size(); i += 2) {
    const std::optional<double> number = parse_number(words[i + 1]);
    demand((words[i] == "of" || words[i] == "at") && number && std::isfinite(*number),
           "after its name, a quote takes \"of\" or \"at\" with a number");
    if (words[i] == "at") {
      quote.at = number;
    } else {
      demand(*number >= 1 && *number <= static_cast<double>(methods) && *number == std::floor(*number),
             "there is no method {}; the figure has {}, counted from 1", *number, methods);
      quote.method = static_cast<std::size_t>(*number) - 1;
    }
  }
  return quote;
}

Offers array_offers(const ArrayExercise& exercise, const Solution& solution) {
  const Row& results = exercise.backward ? solution.inputs : solution.outputs;
  const auto chosen = [&] {
    demand(exercise.chosen || solution.at_point, R"(no cell is chosen; give the state an "output")");
    return exercise.chosen.value_or(CellAddress{});
  };
  const auto result = [=, &exercise, &solution] {
    const CellAddress place = chosen();
    if (solution.at_point) return Row{*solution.at_point};
    const Row& side = place.in_input ? solution.inputs : solution.outputs;
    return Row{side[flat_index(place.index, exercise.size_of(place.in_input))]};
  };
  const auto position = [=, &exercise, &solution] {
    demand(exercise.point || !chosen().in_input,
           R"(an input samples no position; give the state an "output")");
    const Vec3 point = exercise.point ? *exercise.point : solution.sample_of(chosen().index);
    return Row(point.begin(), point.begin() + exercise.axes);
  };
  const auto weights = [=, &solution] {
    chosen();
    return Row(std::from_range, solution.links | std::views::transform(&Link::weight));
  };
  const auto is_false = [&](double label) { return solution.is_false_label(label); };
  return {{"input", [&] { return solution.inputs; }},
          {"output", [&] { return solution.outputs; }},
          {"result", result},
          {"position", position},
          {"weights", weights},
          {"spacing", [&] { return Row{sampling_of(solution.resizing, 0).step}; }},
          {"lowest", [&] { return Row{std::ranges::min(results)}; }},
          {"highest", [&] { return Row{std::ranges::max(results)}; }},
          {"false-labels",
           [=, &results] { return Row(1, static_cast<double>(std::ranges::count_if(results, is_false))); }}};
}

Offers statistics_offers(const StatisticsExercise& exercise) {
  const auto one = [&](double RowStatistics::* number) {
    return [=, &exercise] { return Row{statistics_of(exercise).*number}; };
  };
  return {{"input", [&] { return statistics_of(exercise).values; }},
          {"mean", one(&RowStatistics::mean)},
          {"kth", one(&RowStatistics::kth)},
          {"variance", one(&RowStatistics::variance)},
          {"textbook-variance", one(&RowStatistics::textbook_variance)}};
}

Offers kernel_offers(const KernelExercise& exercise, Quote& quote) {
  const Method& method = exercise.methods[quote.method];
  // Here "at" is a frequency, and not a place in a row.
  const auto frequency = [&] {
    demand(quote.at || exercise.frequency, "there is no wave; say at which frequency, as in \"at 0.25\"");
    return std::exchange(quote.at, std::nullopt).value_or(exercise.frequency.value_or(0));
  };
  const auto weights = [&] {
    Row shown = weights_at(method, exercise.point).weights;
    std::erase_if(shown, [](double weight) { return std::abs(weight) < faintest_weight; });
    for (double& weight : shown) weight = shown_weight(weight);
    return shown;
  };
  const auto input = [&] {
    Row samples;
    for (Index i = 0; i < exercise.length(); ++i)
      samples.push_back(without_dust(sample_value(exercise, method, i)));
    return samples;
  };
  return {
      {"input", input},
      {"result", [&] { return Row{without_dust(value_at(exercise, method, exercise.point))}; }},
      {"position", [&] { return Row{exercise.point}; }},
      {"weights", weights},
      {"response",
       [=, &method] { return Row{std::round(100 * frequency_response(method, {frequency()})[0]) / 100}; }},
      {"alias", [=] { return Row{alias_of(frequency())}; }}};
}

Offers picture_offers(const PictureExercise& exercise, const Print& input, const Print& result) {
  const auto circled = [&] {
    demand(exercise.magnifier.has_value(), R"(nothing is circled; give the state a "magnifier")");
    return result.levels_at(*exercise.magnifier);
  };
  const auto error = [&] {
    demand(exercise.from == exercise.to, "only a picture that keeps its size has an error");
    return Row{std::round(10 * error_after_turns(input.levels, result.levels)) / 10};
  };
  return {{"lowest", [&] { return Row{std::round(result.lowest)}; }},
          {"highest", [&] { return Row{std::round(result.highest)}; }},
          {"circled", circled},
          {"error", error}};
}

Offers offers_of(const FigureState& board, Quote& quote) {
  if (const auto* row = board.as<StatisticsExercise>()) return statistics_offers(*row);
  if (const auto* kernel = board.as<KernelExercise>()) return kernel_offers(*kernel, quote);
  if (const auto* picture = board.as<PictureExercise>())
    return picture_offers(*picture, board.prints[0], board.prints[quote.method + 1]);
  return array_offers(board.array(), board.solutions[quote.method]);
}

}  // namespace

std::vector<double> quoted_numbers(std::string_view quote, const FigureState& board) {
  Quote asked = parsed(quote, board.methods().size());
  const Offers offers = offers_of(board, asked);
  const std::vector<std::string> names(std::from_range, offers | std::views::keys);
  demand(offers.contains(asked.name), "this figure has no {:?}; use {}", asked.name, either(names));
  Row numbers = offers.at(asked.name)();
  demand(!numbers.empty(), "the chosen cell has no weights");
  if (const std::optional<double> at = asked.at) {
    demand(*at >= 0 && *at < static_cast<double>(numbers.size()) && *at == std::floor(*at),
           "there is nothing at {}; use 0 to {}", *at, numbers.size() - 1);
    numbers = {numbers[static_cast<std::size_t>(*at)]};
  }
  demand(std::ssize(numbers) <= longest_typed_side,
         "{} numbers are too many for a text; pick one with \"at\"", numbers.size());
  return board.has_turns_left() ? Row{} : numbers;
}

std::string written_numbers(const std::vector<double>& numbers) {
  if (numbers.empty()) return "…";
  const std::string list = join(numbers | std::views::transform(plain_number), ", ");
  return numbers.size() == 1 ? list : '[' + list + ']';
}

std::string with_quotes_filled(std::string_view markup, const FigureState& board,
                               std::vector<std::string>& mistakes) {
  std::string filled;
  for (std::size_t start = markup.find("{{"); start != std::string_view::npos; start = markup.find("{{")) {
    const bool escaped = start > 0 && markup[start - 1] == '\\';
    // A formula's brace may come first, as in \frac{{{result}}}{2}.
    while (!escaped && markup.substr(start).starts_with("{{{")) ++start;
    const std::size_t end = escaped ? start : markup.find("}}", start);
    filled += markup.substr(0, escaped ? start - 1 : start);
    if (end == std::string_view::npos) {
      mistakes.emplace_back("a quote that begins with {{ has no end; close it with }}");
      return filled + std::string(markup.substr(start));
    }
    const std::string_view whole = markup.substr(start, end + 2 - start);
    try {
      const std::string numbers =
          escaped ? std::string(whole)
                  : written_numbers(quoted_numbers(whole.substr(2, whole.size() - 4), board));
      // Without braces, only its first digit would be the argument.
      const bool is_argument =
          !escaped && awaits_argument(filled + std::string(markup.substr(start)), filled.size());
      filled += is_argument ? '{' + numbers + '}' : numbers;
    } catch (const Error& error) {
      filled += whole;
      mistakes.push_back(text("{}: {}", whole, error.what()));
    }
    markup.remove_prefix(end + 2);
  }
  return filled + std::string(markup);
}

}  // namespace voxscope
