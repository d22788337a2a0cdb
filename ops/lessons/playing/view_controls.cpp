// The first row of controls: the view, and what it is given.

#include <cmath>

#include "ops/lessons/playing/controls.h"
#include "ops/lessons/words/step_words.h"

namespace voxscope {
namespace {

using Typed = const std::string&;

std::string size_text(const Index3& size, int axes) {
  return join(std::span(size).first(axes), ", ");
}

// With every digit, so that editing one value leaves the others as they are.
std::string values_text(const std::vector<double>& values) {
  return join(values | std::views::transform([](double value) { return text("{}", value); }), ", ");
}

template <class View>
void add_number(ControlList& list, Typed name, int letters, double step, const View& now,
                double View::* number) {
  list.field<View>(name, letters, step, plain_number(now.*number),
                   [=](View& next, Typed typed) { next.*number = typed_number(typed); });
}

template <class View>
void add_count(ControlList& list, Typed name, const View& now, Index View::* count) {
  list.field<View>(name, 3, 1, text("{}", now.*count),
                   [=](View& next, Typed typed) { next.*count = typed_whole(typed); });
}

template <class View>
void add_values(ControlList& list, const View& now) {
  list.field<View>("Values", 22, 0, values_text(now.values), [](View& next, Typed typed) {
    next.values = typed_numbers(typed);
    if constexpr (std::is_same_v<View, ArrayExercise>) {
      (next.backward ? next.to : next.from)[0] = std::ssize(next.values);
      if (next.backward) next.scale.reset();
    }
  });
}

// Entry 0 of the list is the plain numbers, then labels, and then the patterns.
void take_content(ArrayExercise& exercise, std::size_t content) {
  if (exercise.is_patterned() && content < 2) {
    const std::vector<Method> methods = exercise.methods;
    exercise = plain_array(exercise.axes);
    exercise.methods = methods;
  }
  exercise.labels = content == 1;
  exercise.pattern = TestPattern(std::max<std::size_t>(1, content) - 1);
  if (!exercise.is_patterned()) return;
  exercise.values.clear();
  exercise.backward = false;
  exercise.scale.reset();
  const double side = exercise.pattern == TestPattern::zone_plate ? (exercise.axes == 2 ? 96 : 30) : 12;
  exercise.from = exercise_size({side}, exercise.axes);
  exercise.to = exercise_size({side / 3}, exercise.axes);
}

void take_point(ArrayExercise& exercise, Typed typed) {
  const std::vector<double> parts = typed_numbers(typed);
  demand(parts.size() == 3, "a point here is x, y, z, each from 0 to 1");
  exercise.point = Vec3{parts[0], parts[1], parts[2]};
  exercise.chosen.reset();
}

void add_controls(ControlList& list, const ArrayExercise& now) {
  using View = ArrayExercise;
  const bool is_typed_row = now.axes == 1 && !now.is_patterned();
  if (!now.is_cell()) {
    list.choice<View>("Content", "", {"Numbers", "Labels", "Stripes", "Zone plate"},
                      now.is_patterned() ? 1 + std::to_underlying(now.pattern) : int{now.labels},
                      take_content);
  }
  if (is_typed_row) add_values(list, now);
  if (!now.is_cell() && (now.backward || !is_typed_row)) {
    list.field<View>(
        "Input size", 3 * now.axes + 1, 1, size_text(now.from, now.axes),
        [](View& next, Typed typed) { next.from = exercise_size(typed_numbers(typed), next.axes); });
  }
  if (!(now.backward && is_typed_row)) {
    list.field<View>("Output size", 3 * now.axes + 1, 1, size_text(now.to, now.axes),
                     [](View& next, Typed typed) {
                       next.to = exercise_size(typed_numbers(typed), next.axes);
                       next.scale.reset();
                     });
  }
  if (!now.backward && !now.is_patterned()) {
    list.field<View>("Scale", 4, 0, now.scale ? plain_number(*now.scale) : "", [](View& next, Typed typed) {
      next.scale = trim(typed).empty() ? std::nullopt : std::optional(typed_number(typed));
    });
  }
  if (now.is_cell()) list.field<View>("Point", 14, 0, now.point ? join(*now.point, ", ") : "", take_point);
  if (now.is_patterned()) add_count(list, "Shift", now, &View::shift);
  if (!now.is_cell() && !now.is_patterned() && !now.labels)
    list.tick<View>("Backward", now.backward, [](View& next, bool on) { next.backward = on; });
}

void add_controls(ControlList& list, const StatisticsExercise& now) {
  add_values(list, now);
  add_count(list, "Rank k", now, &StatisticsExercise::k);
  add_number(list, "Offset", 8, 0, now, &StatisticsExercise::offset);
}

void take_signal(KernelExercise& exercise, std::size_t wave) {
  if (exercise.frequency.has_value() == (wave == 1)) return;
  exercise = {.methods = exercise.methods};
  if (wave == 0) return;
  exercise.values.clear();
  exercise.frequency = 0.2;
}

void add_controls(ControlList& list, const KernelExercise& now) {
  using View = KernelExercise;
  list.choice<View>("Signal", "", {"Numbers", "Wave"}, now.frequency ? 1 : 0, take_signal);
  if (now.frequency) {
    add_count(list, "Input size", now, &View::wave_length);
    list.field<View>("Frequency", 5, 0.05, plain_number(*now.frequency),
                     [](View& next, Typed typed) { next.frequency = typed_number(typed); });
  } else {
    add_values(list, now);
  }
  add_number(list, "Point", 5, 0.25, now, &View::point);
}

// One number is a picture's width, and the height keeps its shape.
Index3 picture_size(const PictureExercise& exercise, Typed typed) {
  std::vector<double> numbers = typed_numbers(typed);
  const Vec3 size = to_vec3(exercise.picture->size());
  if (numbers.size() == 1) numbers.push_back(std::max(1.0, std::round(numbers[0] * size[1] / size[0])));
  return exercise_size(numbers, 2);
}

void add_controls(ControlList& list, const PictureExercise& now) {
  using View = PictureExercise;
  std::vector<std::string> names = picture_names();
  const std::size_t chosen = ControlList::position_in(names, now.picture->name);
  if (chosen == names.size()) names.emplace_back("your own");
  list.choice<View>("Picture", "", names, chosen, [](View& next, std::size_t choice) {
    if (choice < picture_names().size()) set_picture(next, named_picture(picture_names()[choice]));
  });
  list.add({.kind = Control::Kind::file, .name = "Your own…"}, [](Exercise&, Typed) {});
  if (now.picture->slice_count > 1) {
    list.choice<View>("Plane", "", plane_names(), std::to_underlying(now.picture->plane),
                      [](View& next, std::size_t plane) {
                        set_picture(next, another_slice(*next.picture, Plane(plane), std::nullopt));
                      });
    list.field<View>("Slice", 3, 1, text("{}", now.picture->slice), [](View& next, Typed typed) {
      next.picture = another_slice(*next.picture, next.picture->plane, typed_whole(typed));
    });
  }
  list.field<View>("Input size", 8, 0, size_text(now.from, 2),
                   [](View& next, Typed typed) { next.from = picture_size(next, typed); });
  if (now.degrees == 0)
    list.field<View>("Output size", 8, 0, size_text(now.to, 2),
                     [](View& next, Typed typed) { next.to = picture_size(next, typed); });
  add_number(list, "Degrees", 3, 5, now, &View::degrees);
  if (now.degrees != 0) add_count(list, "Turns", now, &View::turns);
}

}  // namespace

void add_view_controls(ControlList& list, const Exercise& now) {
  list.choice<Exercise>("View", "View", {"1D row", "2D grid", "3D cell", "Statistics", "Kernel", "Picture"},
                        std::to_underlying(stage_of(now)),
                        [](Exercise& next, std::size_t stage) { next = restaged(next, Stage(stage)); });
  std::visit([&](const auto& view) { add_controls(list, view); }, now);
}

Control& ControlList::add(Control control, Control::Take take) {
  control.row = row_;
  control.take = std::move(take);
  return controls.emplace_back(std::move(control));
}

std::vector<Control> controls_of(const FigureState& board) {
  ControlList list;
  add_view_controls(list, board.exercise);
  if (!board.methods().empty()) add_method_controls(list, board);
  return std::move(list.controls);
}

}  // namespace voxscope
