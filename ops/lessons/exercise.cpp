#include "ops/lessons/exercise.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr double largest_value = 1e18;  // Its square still fits float32.

bool is_inside(const Index3& index, const Index3& size) {
  return std::ranges::equal(index, size, [](Index i, Index extent) { return i >= 0 && i < extent; });
}

Index longest_side(const Exercise& exercise) {
  if (exercise.stage == Stage::cell) return 8;
  return exercise.stage == Stage::grid && exercise.pattern != TestPattern::none ? 128 : 32;
}

template <class... Args>
void require(bool condition, std::format_string<const Args&...> pattern, const Args&... arguments) {
  if (!condition) fail(ErrorCode::bad_argument, pattern, arguments...);
}

void check_sizes(const Exercise& exercise) {
  for (const auto& [side, size] : {std::pair{"input", exercise.from}, {"output", exercise.to}}) {
    for (int axis = 0; axis < exercise.axes(); ++axis) {
      require(size[axis] >= 1 && size[axis] <= longest_side(exercise),
              "the {} would have {} cells along {}; use 1 to {}", side, size[axis], "xyz"[axis],
              longest_side(exercise));
    }
  }
  require(exercise.stage != Stage::cell || exercise.from == Index3{2, 2, 2},
          "a cell has eight corners, so its input is 2 x 2 x 2");
  const std::optional<Place>& chosen = exercise.chosen;
  require(!chosen || is_inside(chosen->index, chosen->in_input ? exercise.from : exercise.to),
          "the chosen cell is outside the array; indices start at 0");
}

void check_values(const Exercise& exercise) {
  const bool patterned = exercise.pattern != TestPattern::none;
  require(std::ssize(exercise.values) == (patterned ? 0 : count_of(exercise.given_size())),
          "there are {} values for {} cells", exercise.values.size(), count_of(exercise.given_size()));
  require(!patterned || (exercise.stage <= Stage::grid && !exercise.backward && !exercise.labels),
          "a pattern goes forwards through a row or a grid, and holds no labels");
  for (const double value : exercise.values) {
    require(std::abs(value) <= largest_value, "{} is out of range; use a number within ±{}", value,
            largest_value);
    require(!exercise.labels || (value == std::floor(value) && value >= 0 && value < 1000),
            "{} is not a label; use a whole number from 0 to 999", value);
  }
  require(std::abs(exercise.offset) <= largest_value, "{} is out of range; use a number within ±{}",
          exercise.offset, largest_value);
}

void check_methods(const Exercise& exercise) {
  require(exercise.methods.size() == 1 || exercise.methods.size() == 2, "give one method, or two");
  require(!exercise.backward || (exercise.stage <= Stage::grid && !exercise.labels),
          "only a row or a grid of numbers goes backward");
  for (const Method& method : exercise.methods) {
    require(!method.by_scale || exercise.scale, "a method goes by the scale, but no scale is given");
    require(!exercise.backward || method.convention != Convention::max_pool,
            "a maximum's gradient depends on the values that went forward; use another method");
    require(exercise.stage != Stage::cell || method.convention != Convention::linear_antialias,
            "PyTorch anti-aliases pictures only; use a row or a grid");
  }
}

}  // namespace

int Exercise::axes() const {
  return stage == Stage::cell ? 3 : (stage == Stage::grid ? 2 : 1);
}

Resizing Exercise::resizing(const Method& method) const {
  return {method.convention, from, to, method.by_scale ? scale : std::nullopt};
}

const std::vector<Convention>& taught_conventions() {
  using enum Convention;
  static const std::vector all{nearest,          nearest_exact, linear,  linear_align_corners,
                               linear_antialias, avg_pool,      max_pool};
  return all;
}

const std::vector<DType>& taught_dtypes() {
  static const std::vector all{DType::float32, DType::float16, DType::bfloat16};
  return all;
}

void check(const Exercise& exercise) {
  check_sizes(exercise);
  check_values(exercise);
  check_methods(exercise);
  if (exercise.stage != Stage::statistics) return;
  require(exercise.from[0] > 1, "a variance needs two values or more");
  require(exercise.k >= 1 && exercise.k <= exercise.from[0], "k is {}, but there are {} values; use 1 to {}",
          exercise.k, exercise.from[0], exercise.from[0]);
}

void scale_by(Exercise& exercise, double scale) {
  require(scale > 0 && scale <= 128, "the scale is {}; use a number above 0, up to 128", scale);
  exercise.scale = scale;
  for (int axis = 0; axis < exercise.axes(); ++axis)
    exercise.to[axis] = static_cast<Index>(static_cast<double>(exercise.from[axis]) * scale);
}

Index3 exercise_size(const std::vector<double>& numbers, int axes) {
  require(numbers.size() == 1 || std::ssize(numbers) == axes, "a size here is {}",
          std::array{"one number", "one number, or x, y", "one number, or x, y, z"}.at(axes - 1));
  Index3 size{1, 1, 1};
  for (int axis = 0; axis < axes; ++axis) {
    const double number = numbers[numbers.size() == 1 ? 0 : axis];
    require(number == std::floor(number) && number >= 1 && number <= 128,
            "{} is not a size; use a small whole number from 1", number);
    size[axis] = static_cast<Index>(number);
  }
  return size;
}

Exercise refitted(Exercise changed, const Exercise& before) {
  if (changed.scale) scale_by(changed, *changed.scale);
  for (Method& method : changed.methods) method.by_scale &= changed.scale.has_value();
  if (changed.chosen &&
      !is_inside(changed.chosen->index, changed.chosen->in_input ? changed.from : changed.to))
    changed.chosen.reset();
  if (changed.from != before.from) changed.k = std::min(changed.k, changed.from[0]);
  check_sizes(changed);

  const Index3 size = changed.given_size();
  const bool turned = changed.backward != before.backward;
  const bool fits = std::ssize(changed.values) == count_of(size) && !turned &&
                    (size == before.given_size() || changed.values != before.values);
  if (fits || changed.pattern != TestPattern::none) return changed;
  // A gradient of ones shows the weights.
  changed.values.assign(count_of(size), changed.backward ? 1 : 0);
  for (Index i = 0; i < count_of(size); ++i) {
    const Index3 index = index_at(i, size);
    if (turned && !changed.backward) changed.values[i] = static_cast<double>(i);
    if (!turned && !before.values.empty() && is_inside(index, before.given_size()))
      changed.values[i] = before.values[flat_index(index, before.given_size())];
  }
  return changed;
}

Exercise plain_exercise(Stage stage) {
  Exercise exercise{.stage = stage};
  if (stage == Stage::grid) exercise = {stage, {2, 2, 1}, {4, 4, 1}, {}, {0, 10, 20, 30}};
  if (stage == Stage::cell) exercise = {stage, {2, 2, 2}, {4, 4, 4}, {}, {0, 10, 20, 30, 40, 50, 60, 70}};
  if (stage == Stage::statistics)
    return {.stage = stage, .from = {5, 1, 1}, .values = {4, 1, 5, 3, 2}, .k = 3};
  exercise.chosen = Place{false, {1, stage > Stage::row ? 1 : 0, stage > Stage::grid ? 1 : 0}};
  return exercise;
}

Index flat_index(const Index3& index, const Index3& size) {
  return (index[2] * size[1] + index[1]) * size[0] + index[0];
}

Index3 index_at(Index flat, const Index3& size) {
  return {flat % size[0], flat / size[0] % size[1], flat / size[0] / size[1]};
}

Index count_of(const Index3& size) {
  return size[0] * size[1] * size[2];
}

std::string describe(const Method& method, const Exercise& exercise) {
  std::string words = method.convention == Convention::linear ? "linear" : title(method.convention);
  if (exercise.scale && follows_scale(method.convention))
    words += method.by_scale ? ", by scale" : ", by size";
  if (std::ranges::any_of(exercise.methods, [](const Method& any) { return any.dtype != DType::float32; }))
    words += ", in " + name(method.dtype);
  return words;
}

}  // namespace voxscope
