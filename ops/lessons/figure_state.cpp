#include "ops/lessons/figure_state.h"

#include <algorithm>
#include <cmath>

namespace voxscope {
namespace {

bool has_same_prints(const PictureExercise* one, const PictureExercise* other) {
  if (one == nullptr || other == nullptr) return false;
  PictureExercise alike = *one;
  alike.magnifier = other->magnifier;
  alike.spectrum = other->spectrum;
  return alike == *other;
}

std::string spoken_print(const Print& print, const std::optional<Vec3>& magnifier) {
  return text("{} pixels, from {} to {}", describe_size(print.size()), std::lround(print.lowest),
              std::lround(print.highest)) +
         (magnifier ? "; circled: " + join(print.levels_at(*magnifier), ", ") : "");
}

}  // namespace

Print::Print(Tensor picture) : levels(std::move(picture)) {
  const auto [low, high] = std::ranges::minmax(floats_of(levels));
  lowest = low;
  highest = high;
}

std::vector<double> Print::levels_at(const Vec3& shares) const {
  const Index3 extent = size();
  Index3 pixel{};
  for (int axis = 0; axis < 2; ++axis)
    pixel[axis] =
        std::min(extent[axis] - 1, static_cast<Index>(shares[axis] * static_cast<double>(extent[axis])));
  std::vector<double> found;
  for (Index at = flat_index(pixel, extent); at < levels.count(); at += count_of(extent))
    found.push_back(std::round(floats_of(levels)[at]));
  return found;
}

std::string FigureState::title(std::size_t method) const {
  return describe(methods()[method], exercise);
}

double FigureState::value_of(std::size_t method, const CellAddress& place) const {
  const Index at = flat_index(place.index, array().size_of(place.in_input));
  // Rounding to a narrow type may be the answer too.
  if (hidden && !array().is_result(place) && !array().values.empty()) return array().values[at];
  return (place.in_input ? solutions[method].inputs : solutions[method].outputs)[at];
}

std::optional<double> FigureState::weight_to_chosen(std::size_t method, const CellAddress& place) const {
  const bool on_other_side = place.in_input != array().chosen.value_or(CellAddress{}).in_input;
  if (hidden || !on_other_side) return std::nullopt;
  for (const Link& link : solutions[method].links) {
    if ((place.in_input ? link.input : link.output) == place.index) return link.weight;
  }
  return std::nullopt;
}

std::optional<Vec3> FigureState::cell_point() const {
  if (stage_of(exercise) != Stage::cell) return std::nullopt;
  const ArrayExercise& cell = array();
  if (cell.point || !cell.chosen || cell.chosen->in_input || hidden) return cell.point;
  return solutions[focus].sample_of(cell.chosen->index);
}

std::string FigureState::spoken() const {
  if (hidden) return "The results are hidden until the answer is revealed.";
  if (const auto* row = as<StatisticsExercise>()) {
    const RowStatistics found = statistics_of(*row);
    return text("Mean {}, value of rank {} is {}, variance {}, by the textbook formula {}",
                plain_number(found.mean), row->k, plain_number(found.kth), plain_number(found.variance),
                plain_number(found.textbook_variance));
  }
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < methods().size(); ++i) {
    if (const auto* kernel = as<KernelExercise>()) {
      lines.push_back(title(i) + ": " + kernel_sum(*kernel, methods()[i]));
    } else if (const auto* picture = as<PictureExercise>()) {
      lines.push_back(title(i) + ": " + spoken_print(prints[i + 1], picture->magnifier));
    } else if (!solutions[i].sum.empty()) {
      lines.push_back(solutions[i].heading + ": " + solutions[i].sum);
    } else {
      const std::vector<double>& results = array().backward ? solutions[i].inputs : solutions[i].outputs;
      lines.push_back(title(i) + ": " + join(results | std::views::take(longest_typed_side), ", "));
    }
  }
  return join(lines, "\n");
}

void FigureState::set(Exercise changed) {
  const bool same_prints = has_same_prints(std::get_if<PictureExercise>(&changed), as<PictureExercise>());
  exercise = std::move(changed);
  focus = std::min(focus, std::max<std::size_t>(1, methods().size()) - 1);
  solutions.clear();
  if (const auto* cells = as<ArrayExercise>()) {
    for (const Method& method : cells->methods) solutions.push_back(solve(*cells, method));
  }
  if (same_prints) return;
  prints.clear();
  turns_made = 0;
  const auto* picture = as<PictureExercise>();
  if (picture == nullptr) return;
  prints.emplace_back(picture_input(*picture));
  for (const Method& method : picture->methods) prints.emplace_back(unturned_result(*picture, method));
  if (is_turning()) turn();
}

bool FigureState::has_turns_left() const {
  return as<PictureExercise>() != nullptr && turns_made < as<PictureExercise>()->turn_count();
}

void FigureState::turn() {
  for (std::size_t i = 0; i < methods().size(); ++i)
    prints[i + 1] = Print(turned_once(prints[i + 1].levels, as<PictureExercise>()->degrees, methods()[i]));
  ++turns_made;
}

FigureState board_for(const Exercise& exercise, bool hidden) {
  FigureState board{.hidden = hidden};
  board.set(exercise);
  // The method that reads more cells has more to show.
  const auto links = [](const Solution& solution) { return solution.links.size(); };
  board.focus = std::ranges::max_element(board.solutions, {}, links) - board.solutions.begin();
  if (const auto* kernel = board.as<KernelExercise>()) {
    const auto reach = [](const Method& method) { return kernel_of(method).radius * method.width; };
    board.focus = std::ranges::max_element(kernel->methods, {}, reach) - kernel->methods.begin();
  }
  return board;
}

FigureState finished(FigureState board) {
  while (board.is_turning()) board.turn();
  return board;
}

}  // namespace voxscope
