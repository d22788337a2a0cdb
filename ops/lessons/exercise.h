#pragma once

#include <variant>

#include "ops/lessons/views/array.h"
#include "ops/lessons/views/kernel.h"
#include "ops/lessons/views/picture.h"
#include "ops/lessons/views/statistics.h"

namespace voxscope {

/// The state of a lesson's step. Each view has a file in views/.
using Exercise = std::variant<ArrayExercise, StatisticsExercise, KernelExercise, PictureExercise>;

/// What an exercise is drawn as. The first three are arrays of one, two and three axes.
enum class Stage { row, grid, cell, statistics, kernel, picture };

Stage stage_of(const Exercise& exercise);

/// Statistics have none.
std::span<const Method> methods_of(const Exercise& exercise);
/// Null for statistics.
std::vector<Method>* editable_methods(Exercise& exercise);
/// The numbers that were typed in, if any were. Null for a picture.
std::vector<double>* editable_values(Exercise& exercise);
MethodUse use_of(const Exercise& exercise);

/// Refuses an exercise that cannot be drawn or computed, and says what would work.
void check(const Exercise& exercise);

/// `changed` after an edit: the values that still have a place keep it, and what no longer applies is
/// dropped.
Exercise refitted(Exercise changed, const Exercise& before);

/// Something to start from on another stage, with the same methods as far as they suit it.
Exercise restaged(const Exercise& exercise, Stage stage);

/// "linear with align_corners, by scale, in float16".
std::string describe(const Method& method, const Exercise& exercise);

/// What an exercise computes: each method's result or value at the point, or the mean, k-th value and two
/// variances.
std::vector<std::vector<double>> results_of(const Exercise& exercise);

}  // namespace voxscope
