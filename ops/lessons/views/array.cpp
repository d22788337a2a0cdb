#include "ops/lessons/views/array.h"

#include <cmath>

namespace voxscope {
namespace {

void check_sizes(const ArrayExercise& exercise) {
  const Index longest =
      exercise.is_cell() ? 8 : (exercise.axes == 2 && exercise.is_patterned() ? 128 : longest_typed_side);
  check_side("input", exercise.from, longest);
  check_side("output", exercise.to, longest);
  demand(!exercise.is_cell() || exercise.from == Index3{2, 2, 2},
         "a cell has eight corners, so its input is 2 x 2 x 2");
  const std::optional<CellAddress>& chosen = exercise.chosen;
  demand(!chosen || is_inside(chosen->index, exercise.size_of(chosen->in_input)),
         "the chosen cell is outside the array; indices start at 0");
}

void check_values(const ArrayExercise& exercise) {
  const Index cells = count_of(exercise.given_size());
  demand(std::ssize(exercise.values) == (exercise.is_patterned() ? 0 : cells),
         "there are {} values for {} cells", exercise.values.size(), cells);
  demand(!exercise.is_patterned() || (!exercise.is_cell() && !exercise.backward && !exercise.labels),
         "a pattern goes forwards through a row or a grid, and holds no labels");
  check_magnitudes(exercise.values);
  for (const double value : exercise.values) {
    demand(!exercise.labels || (value == std::floor(value) && value >= 0 && value <= greatest_label),
           "{} is not a label; use a whole number from 0 to {}", value, greatest_label);
  }
}

// The values that still have a place keep it.
void refit_values(ArrayExercise& changed, const ArrayExercise& before) {
  const Index3 size = changed.given_size();
  const bool turned = changed.backward != before.backward;
  const bool fits = std::ssize(changed.values) == count_of(size) && !turned &&
                    (size == before.given_size() || changed.values != before.values);
  if (fits || changed.is_patterned()) return;
  // A gradient of ones shows the weights.
  changed.values.assign(count_of(size), changed.backward ? 1 : 0);
  for (Index i = 0; i < count_of(size); ++i) {
    const Index3 index = index_at(i, size);
    if (turned && !changed.backward) changed.values[i] = static_cast<double>(i);
    if (!turned && !before.values.empty() && is_inside(index, before.given_size()))
      changed.values[i] = before.values[flat_index(index, before.given_size())];
  }
}

}  // namespace

Resizing ArrayExercise::resizing(const Method& method) const {
  return {method.convention, from, to, method.by_scale ? scale : std::nullopt};
}

ArrayExercise plain_array(int axes) {
  ArrayExercise exercise;
  if (axes == 2) exercise = {axes, {2, 2, 1}, {4, 4, 1}, {}, {0, 10, 20, 30}};
  if (axes == 3) exercise = {axes, {2, 2, 2}, {4, 4, 4}, {}, {0, 10, 20, 30, 40, 50, 60, 70}};
  exercise.chosen = CellAddress{false, {1, axes > 1 ? 1 : 0, axes > 2 ? 1 : 0}};
  return exercise;
}

void scale_by(ArrayExercise& exercise, double scale) {
  demand(scale > 0 && scale <= 128, "the scale is {}; use a number above 0, up to 128", scale);
  exercise.scale = scale;
  for (int axis = 0; axis < exercise.axes; ++axis)
    exercise.to[axis] = static_cast<Index>(static_cast<double>(exercise.from[axis]) * scale);
}

void check_view(const ArrayExercise& exercise) {
  check_sizes(exercise);
  check_values(exercise);
  demand(!exercise.backward || (!exercise.is_cell() && !exercise.labels),
         "only a row or a grid of numbers goes backward");
  demand(std::abs(exercise.shift) <= 128, "the shift is {}; use -128 to 128", exercise.shift);
  for (const double part : exercise.point.value_or(Vec3{}))
    demand(part >= 0 && part <= 1, "{} lies outside the cell; use 0 to 1", part);
  check_methods(exercise.methods, exercise.use());
  for (const Method& method : exercise.methods) {
    demand(!method.by_scale || exercise.scale, "a method goes by the scale, but no scale is given");
    demand(!exercise.backward || method.convention != Convention::max_pool,
           "a maximum's gradient depends on the values that went forward; use another method");
    demand(!exercise.is_cell() || method.convention != Convention::linear_antialias,
           "PyTorch anti-aliases pictures only; use a row or a grid");
  }
}

void refit_view(ArrayExercise& changed, const ArrayExercise& before) {
  if (changed.scale) scale_by(changed, *changed.scale);
  refit_methods(changed.methods, changed.use());
  for (Method& method : changed.methods) {
    method.by_scale &= changed.scale.has_value();
    if (changed.is_cell() && method.convention == Convention::linear_antialias)
      method.convention = Convention::linear;
  }
  if (changed.chosen && !is_inside(changed.chosen->index, changed.size_of(changed.chosen->in_input)))
    changed.chosen.reset();
  check_sizes(changed);
  refit_values(changed, before);
}

}  // namespace voxscope
