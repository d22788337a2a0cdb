#include "ops/lessons/exercise.h"

#include <algorithm>

#include "ops/lessons/views/solution.h"

namespace voxscope {
namespace {

Exercise plain_exercise(Stage stage) {
  if (stage == Stage::statistics) return StatisticsExercise{};
  if (stage == Stage::kernel) return KernelExercise{};
  if (stage == Stage::picture)
    return PictureExercise{named_picture("house"), {192, 192, 1}, {64, 64, 1}, 0, 1, Vec3{0.5, 0.5}};
  return plain_array(std::to_underlying(stage) + 1);
}

// Null if the view has none.
template <class AnyExercise>
auto* methods_in(AnyExercise& exercise) {
  using Pointer = decltype(&std::get<ArrayExercise>(exercise).methods);
  return std::visit(
      [](auto& view) -> Pointer {
        if constexpr (requires { view.methods; }) return &view.methods;
        return nullptr;
      },
      exercise);
}

}  // namespace

Stage stage_of(const Exercise& exercise) {
  const auto* array = std::get_if<ArrayExercise>(&exercise);
  return array != nullptr ? Stage(array->axes - 1)
                          : Stage(std::to_underlying(Stage::cell) + exercise.index());
}

std::span<const Method> methods_of(const Exercise& exercise) {
  const std::vector<Method>* methods = methods_in(exercise);
  return methods != nullptr ? std::span(*methods) : std::span<const Method>();
}

std::vector<Method>* editable_methods(Exercise& exercise) {
  return methods_in(exercise);
}

std::vector<double>* editable_values(Exercise& exercise) {
  return std::visit(
      [](auto& view) -> std::vector<double>* {
        if constexpr (requires { view.values; }) return &view.values;
        return nullptr;
      },
      exercise);
}

MethodUse use_of(const Exercise& exercise) {
  return std::visit(
      [](const auto& view) -> MethodUse {
        if constexpr (requires { view.use(); }) return view.use();
        return {};
      },
      exercise);
}

void check(const Exercise& exercise) {
  std::visit([](const auto& view) { check_view(view); }, exercise);
}

Exercise refitted(Exercise changed, const Exercise& before) {
  const Exercise& like = stage_of(changed) == stage_of(before) ? before : changed;
  std::visit([&]<class View>(View& view) { refit_view(view, View(std::get<View>(like))); }, changed);
  return changed;
}

Exercise restaged(const Exercise& exercise, Stage stage) {
  if (stage == stage_of(exercise)) return exercise;
  Exercise plain = plain_exercise(stage);
  std::vector<Method>* methods = editable_methods(plain);
  if (methods == nullptr || methods_of(exercise).empty()) return plain;
  methods->clear();
  // The other options belong to one view.
  for (const Method& method : methods_of(exercise))
    methods->push_back({.convention = method.convention, .kernel = method.kernel, .push = method.push});
  return refitted(plain, plain);
}

std::string describe(const Method& method, const Exercise& exercise) {
  // An option is named on every method once any of them has it.
  const auto is_set = [&](auto option) {
    return std::ranges::any_of(methods_of(exercise),
                               [=](const Method& any) { return any.*option != Method{}.*option; });
  };
  std::string words = (is_set(&Method::push) && !method.push ? "pull, " : "") + title(method);
  if (is_set(&Method::slices)) {
    const auto& view = std::get<PictureExercise>(exercise);
    const std::string thickness = plain_number(method.slices * view.picture->slice_mm) + " mm thick";
    const bool copies = view.from == view.to && view.degrees == 0 && method.kernel == nullptr;
    words = copies ? thickness : words + ", " + thickness;
  }
  const auto* array = std::get_if<ArrayExercise>(&exercise);
  if (array != nullptr && array->scale && follows_scale(method.convention))
    words += method.by_scale ? ", by scale" : ", by size";
  if (is_set(&Method::dtype)) words += ", in " + name(method.dtype);
  if (is_set(&Method::edge)) words += ", " + edge_names()[std::to_underlying(method.edge)];
  if (is_set(&Method::width)) words += ", width " + plain_number(method.width);
  if (is_set(&Method::in_light)) words += method.in_light ? ", of light" : ", of levels";
  return words;
}

std::vector<std::vector<double>> results_of(const Exercise& exercise) {
  if (const auto* row = std::get_if<StatisticsExercise>(&exercise)) {
    const RowStatistics found = statistics_of(*row);
    return {{found.mean}, {found.kth}, {found.variance}, {found.textbook_variance}};
  }
  std::vector<std::vector<double>> results;
  for (const Method& method : methods_of(exercise)) {
    if (const auto* kernel = std::get_if<KernelExercise>(&exercise)) {
      results.push_back({value_at(*kernel, method, kernel->point)});
    } else if (const auto* picture = std::get_if<PictureExercise>(&exercise)) {
      results.push_back(picture_result(*picture, method).values());
    } else {
      const auto& array = std::get<ArrayExercise>(exercise);
      Solution solution = solve(array, method);
      results.push_back(std::move(array.backward ? solution.inputs : solution.outputs));
    }
  }
  return results;
}

}  // namespace voxscope
