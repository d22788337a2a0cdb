#include "ops/lessons/exercise.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr double largest_value = 1e18;  // Its square still fits float32.
constexpr Index largest_side = 2 * longest_picture_side;

Index longest_side(const Exercise& exercise) {
  if (exercise.stage == Stage::cell) return 8;
  if (exercise.stage == Stage::picture) return largest_side;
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
  const std::optional<CellAddress>& chosen = exercise.chosen;
  require(!chosen || is_inside(chosen->index, chosen->in_input ? exercise.from : exercise.to),
          "the chosen cell is outside the array; indices start at 0");
}

void check_values(const Exercise& exercise) {
  const bool patterned = exercise.pattern != TestPattern::none;
  require(std::ssize(exercise.values) ==
              (patterned || exercise.frequency || exercise.picture ? 0 : count_of(exercise.given_size())),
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

// Whether samples are taken one by one, and not as a grid of another size.
bool samples_points(const Exercise& exercise) {
  return exercise.stage == Stage::kernel || exercise.degrees != 0;
}

bool is_offered(const Method& method, const Exercise& exercise) {
  const Method family = family_of(method);
  return std::ranges::contains(offered_methods(exercise), family) &&
         (!samples_points(exercise) || family.convention == method.convention);
}

void check_methods(const Exercise& exercise) {
  require(!exercise.methods.empty() && exercise.methods.size() <= most_methods, "give 1 to {} methods",
          most_methods);
  const std::vector<Method> offered = offered_methods(exercise);
  std::vector<std::string> names;
  for (const Method& method : offered) names.push_back(name(method));
  require(!exercise.backward || (exercise.stage <= Stage::grid && !exercise.labels),
          "only a row or a grid of numbers goes backward");
  for (const Method& method : exercise.methods) {
    require(!method.by_scale || exercise.scale, "a method goes by the scale, but no scale is given");
    require(!exercise.backward || method.convention != Convention::max_pool,
            "a maximum's gradient depends on the values that went forward; use another method");
    require(exercise.stage != Stage::cell || method.convention != Convention::linear_antialias,
            "PyTorch anti-aliases pictures only; use a row or a grid");
    require(is_offered(method, exercise), "{} does not suit this step; use {}", title(method), either(names));
    require(method.width >= 1 && method.width <= widest_kernel, "the width is {}; use 1 to {}", method.width,
            widest_kernel);
    const Index slices = exercise.picture ? exercise.picture->levels.extent(z_axis) : 1;
    require(method.slices >= 1 && method.slices <= slices, "{} slices cannot be averaged here; use 1 to {}",
            method.slices, slices);
  }
}

void check_kernel_view(const Exercise& exercise) {
  const double last = static_cast<double>(exercise.from[0]) - 0.5;
  const double position = exercise.point.value()[0];
  require(position >= -0.5 && position <= last, "the point is at {}; use -0.5 to {}", position, last);
  const double frequency = exercise.frequency.value_or(0);
  require(frequency >= 0 && frequency <= highest_frequency,
          "the frequency is {}; use 0 to {} cycles per sample", frequency, highest_frequency);
}

void check_picture_view(const Exercise& exercise) {
  const Index3 size = exercise.picture->size();
  require(exercise.from[0] <= size[0] && exercise.from[1] <= size[1],
          "the picture has {} pixels; use an input size up to that", describe_size(size));
  require(std::abs(exercise.degrees) <= 360, "the turn is {} degrees; use -360 to 360", exercise.degrees);
  require(exercise.turns >= 1 && exercise.turns <= most_turns, "there are {} turns; use 1 to {}",
          exercise.turns, most_turns);
}

// Drops the options that the step has no use for.
void refit_methods(Exercise& exercise) {
  for (Method& method : exercise.methods) {
    if (!is_offered(method, exercise)) {
      const bool picks = method.push || needs_labels(method) || method.convention == Convention::nearest;
      method.convention = picks ? Convention::nearest_exact : Convention::linear;
      method.push = false;
      if (picks) method.kernel = nullptr;
    }
    method.by_scale &= exercise.scale.has_value();
    if (kernel_of(method).use == KernelUse::pick) method.width = 1;
    if (exercise.frequency) method.edge = Edge::repeat;
  }
}

}  // namespace

int Exercise::axes() const {
  return stage == Stage::cell ? 3 : (stage == Stage::grid || stage == Stage::picture ? 2 : 1);
}

Resizing Exercise::resizing(const Method& method) const {
  return {method.convention, from, to, method.by_scale ? scale : std::nullopt};
}

std::vector<Method> offered_methods(const Exercise& exercise) {
  std::vector<Method> offered = method_families();
  std::erase_if(offered, [&](const Method& method) {
    if (method.push) return exercise.degrees == 0;
    if (needs_labels(method)) return !exercise.labels;
    return samples_points(exercise) && (pools(method.convention) || method.convention == Convention::nearest);
  });
  return offered;
}

void check(const Exercise& exercise) {
  check_sizes(exercise);
  check_values(exercise);
  check_methods(exercise);
  require(std::abs(exercise.shift) <= 128, "the shift is {}; use -128 to 128", exercise.shift);
  if (exercise.stage == Stage::kernel) check_kernel_view(exercise);
  if (exercise.stage == Stage::picture) check_picture_view(exercise);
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
    require(number == std::floor(number) && number >= 1 && number <= largest_side,
            "{} is not a size; use a whole number from 1 to {}", number, largest_side);
    size[axis] = static_cast<Index>(number);
  }
  return size;
}

Exercise refitted(Exercise changed, const Exercise& before) {
  if (changed.scale) scale_by(changed, *changed.scale);
  if (changed.degrees != 0) changed.to = changed.from;
  if (changed.degrees == 0) changed.turns = 1;
  if (changed.stage == Stage::kernel && changed.from != before.from)
    changed.point = Vec3{std::min(changed.point.value()[0], static_cast<double>(changed.from[0]) - 0.5)};
  refit_methods(changed);
  if (changed.chosen &&
      !is_inside(changed.chosen->index, changed.chosen->in_input ? changed.from : changed.to))
    changed.chosen.reset();
  if (changed.from != before.from) changed.k = std::min(changed.k, changed.from[0]);
  check_sizes(changed);

  const Index3 size = changed.given_size();
  const bool turned = changed.backward != before.backward;
  const bool fits = std::ssize(changed.values) == count_of(size) && !turned &&
                    (size == before.given_size() || changed.values != before.values);
  if (fits || changed.pattern != TestPattern::none || changed.frequency || changed.picture) return changed;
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
  if (stage == Stage::kernel) {
    return {.stage = stage,
            .from = {8, 1, 1},
            .values = {2, 3, 8, 9, 4, 1, 5, 6},
            .methods = {{.kernel = &cubic_kernel}},
            .point = Vec3{3.25}};
  }
  if (stage == Stage::picture) {
    return {.stage = stage,
            .from = {192, 192, 1},
            .to = {64, 64, 1},
            .values = {},
            .point = Vec3{0.5, 0.5},
            .picture = named_picture("house")};
  }
  exercise.chosen = CellAddress{false, {1, stage > Stage::row ? 1 : 0, stage > Stage::grid ? 1 : 0}};
  return exercise;
}

void set_picture(Exercise& exercise, LessonPicturePtr picture) {
  const double factor = static_cast<double>(exercise.to[0]) / static_cast<double>(exercise.from[0]);
  exercise.from = picture->size();
  const double fitting =
      std::min(factor, static_cast<double>(largest_side) / std::ranges::max(exercise.from));
  for (int axis = 0; axis < 2; ++axis)
    exercise.to[axis] = std::max<Index>(1, std::llround(fitting * static_cast<double>(exercise.from[axis])));
  for (Method& method : exercise.methods)
    method.slices = std::min(method.slices, picture->levels.extent(z_axis));
  exercise.picture = std::move(picture);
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

bool is_inside(const Index3& index, const Index3& size) {
  return std::ranges::equal(index, size, [](Index i, Index extent) { return i >= 0 && i < extent; });
}

std::string describe(const Method& method, const Exercise& exercise) {
  // An option is named on every method once any of them has it.
  const auto is_set = [&](auto option) {
    return std::ranges::any_of(exercise.methods,
                               [=](const Method& any) { return any.*option != Method{}.*option; });
  };
  std::string words = (is_set(&Method::push) && !method.push ? "pull, " : "") + title(method);
  if (is_set(&Method::slices)) {
    const std::string thickness = plain_number(method.slices * exercise.picture->slice_mm) + " mm thick";
    const bool copies = exercise.from == exercise.to && exercise.degrees == 0 && method.kernel == nullptr;
    words = copies ? thickness : words + ", " + thickness;
  }
  if (exercise.scale && follows_scale(method.convention))
    words += method.by_scale ? ", by scale" : ", by size";
  if (is_set(&Method::dtype)) words += ", in " + name(method.dtype);
  if (is_set(&Method::edge)) words += ", " + edge_names()[std::to_underlying(method.edge)];
  if (is_set(&Method::width)) words += ", width " + plain_number(method.width);
  if (is_set(&Method::in_light)) words += method.in_light ? ", of light" : ", of levels";
  return words;
}

}  // namespace voxscope
