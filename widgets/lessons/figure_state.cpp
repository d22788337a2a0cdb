#include "widgets/lessons/figure_state.h"

#include <algorithm>

#include "app/library/lessons.h"
#include "widgets/lessons/spectrum.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

QImage image_of_levels(const Tensor& levels) {
  QImage image(static_cast<int>(levels.extent(x_axis)), static_cast<int>(levels.extent(y_axis)),
               QImage::Format_RGB32);
  const Index pixels = Index{image.width()} * image.height();
  const Index next_channel = levels.extent(channel_axis) == 3 ? pixels : 0;
  const float* values = levels.data<float>();
  const auto level = [=](Index at) { return qRound(std::clamp(values[at], 0.0F, 255.0F)); };
  auto* out = reinterpret_cast<QRgb*>(image.bits());
  for (Index i = 0; i < pixels; ++i)
    out[i] = qRgb(level(i), level(i + next_channel), level(i + 2 * next_channel));
  return image;
}

Exercise without_instruments(Exercise exercise) {
  exercise.point.reset();
  exercise.spectrum = false;
  return exercise;
}

}  // namespace

Print::Print(Tensor picture) : levels(std::move(picture)), image(image_of_levels(levels)) {}

const QImage& Print::spectrum() const {
  if (spectrum_.isNull()) spectrum_ = spectrum_of(levels);
  return spectrum_;
}

QString FigureState::title(std::size_t method) const {
  return qt(describe(exercise.methods[method], exercise));
}

void FigureState::set(Exercise changed) {
  const bool same_prints = without_instruments(changed) == without_instruments(exercise);
  exercise = std::move(changed);
  focus = std::min(focus, exercise.methods.size() - 1);
  solutions.clear();
  for (const Method& method : exercise.methods) {
    if (exercise.has_cells()) solutions.push_back(solve(exercise, method));
  }
  if (same_prints) return;
  prints.clear();
  turns_made = 0;
  if (!exercise.picture) return;
  prints.emplace_back(picture_input(exercise));
  for (const Method& method : exercise.methods) prints.emplace_back(unturned_result(exercise, method));
  if (is_turning()) turn();
}

void FigureState::turn() {
  for (std::size_t i = 0; i < exercise.methods.size(); ++i)
    prints[i + 1] = Print(turned_once(prints[i + 1].levels, exercise.degrees, exercise.methods[i]));
  ++turns_made;
}

FigureState board_for(const Exercise& exercise, bool hidden) {
  FigureState board{.hidden = hidden};
  board.set(exercise);
  // The method that reads more cells has more to show.
  const auto links = [](const Solution& solution) { return solution.links.size(); };
  board.focus = std::ranges::max_element(board.solutions, {}, links) - board.solutions.begin();
  return board;
}

FigureState finished(FigureState board) {
  while (board.is_turning()) board.turn();
  return board;
}

}  // namespace voxscope
