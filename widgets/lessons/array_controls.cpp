// The ExercisePanel's first row: the view, and what it is given.

#include <algorithm>

#include "core/data/error.h"
#include "widgets/lessons/exercise_panel.h"

namespace voxscope {
namespace {

bool is_statistics(const Exercise& exercise) {
  return exercise.stage == Stage::statistics;
}
bool is_kernel_view(const Exercise& exercise) {
  return exercise.stage == Stage::kernel;
}
bool is_flat(const Exercise& exercise) {
  return exercise.stage == Stage::row || exercise.stage == Stage::grid;
}
bool is_patterned(const Exercise& exercise) {
  return exercise.pattern != TestPattern::none;
}
bool is_wave(const Exercise& exercise) {
  return exercise.frequency.has_value();
}
bool is_typed_row(const Exercise& exercise) {
  return exercise.axes() == 1 && !exercise.values.empty();
}

std::string size_text(const Index3& size, const Exercise& exercise) {
  return join(std::span(size).first(exercise.axes()), ", ");
}

void take_row(Exercise& exercise, const std::string& typed) {
  exercise.values = typed_numbers(typed);
  (exercise.backward ? exercise.to : exercise.from)[0] = std::ssize(exercise.values);
  if (exercise.backward) exercise.scale.reset();
}

void start_afresh(Exercise& exercise) {
  Exercise plain = plain_exercise(exercise.stage);
  plain.methods = exercise.methods;
  plain.labels = exercise.labels;
  exercise = plain;
}

// Entry 0 of the list is the plain numbers, then labels, and then the patterns.
void take_content(Exercise& exercise, int content) {
  const bool was_patterned = is_patterned(exercise);
  exercise.labels = content == 1;
  exercise.pattern = TestPattern(std::max(0, content - 1));
  if (is_patterned(exercise)) {
    exercise.values.clear();
    exercise.backward = false;
    exercise.scale.reset();
    const bool fine = exercise.pattern == TestPattern::zone_plate;
    const double side = fine ? (exercise.stage == Stage::grid ? 96 : 30) : 12;
    exercise.from = exercise_size({side}, exercise.axes());
    exercise.to = exercise_size({side / 3}, exercise.axes());
  } else if (was_patterned) {
    start_afresh(exercise);
  }
}

void take_signal(Exercise& exercise, int wave) {
  if (is_wave(exercise) == (wave == 1)) return;
  start_afresh(exercise);
  if (wave == 0) return;
  exercise.values.clear();
  exercise.from = {12, 1, 1};
  exercise.frequency = 0.2;
}

// One number is a picture's width, and the height keeps its shape.
Index3 typed_size(const Exercise& exercise, const std::string& typed) {
  std::vector<double> numbers = typed_numbers(typed);
  if (exercise.picture && numbers.size() == 1) {
    const Index3 size = exercise.picture->size();
    numbers.push_back(
        std::max(1.0, std::round(numbers[0] * static_cast<double>(size[1]) / static_cast<double>(size[0]))));
  }
  return exercise_size(numbers, exercise.axes());
}

}  // namespace

void ExercisePanel::add_view_controls() {
  add_choice(
      "View", "View", always(QStringList{"1D row", "2D grid", "3D cell", "Statistics", "Kernel", "Picture"}),
      [](const Exercise&) { return true; }, [](const Exercise& now) { return std::to_underlying(now.stage); },
      [](Exercise& next, int stage) {
        if (Stage(stage) != next.stage) next = plain_exercise(Stage(stage));
      });
  add_choice(
      "", "Content", always(QStringList{"Numbers", "Labels", "Stripes", "Zone plate"}), is_flat,
      [](const Exercise& now) {
        return is_patterned(now) ? 1 + std::to_underlying(now.pattern) : int{now.labels};
      },
      take_content);
  add_choice("", "Signal", always(QStringList{"Numbers", "Wave"}), is_kernel_view, is_wave, take_signal);
}

void ExercisePanel::add_picture_controls(QAction* own_picture) {
  const std::vector<std::string>& names = picture_names();
  QComboBox* box = add_choice(
      "", "Picture", always(always(names)({}) << "your own…"), has_picture,
      [&](const Exercise& now) { return position_in(names, now.picture->name); },
      [&](Exercise& next, int choice) {
        if (choice < std::ssize(names)) set_picture(next, named_picture(names[choice]));
      });
  connect(box, &QComboBox::activated, [&names, own_picture](int choice) {
    if (choice == std::ssize(names)) own_picture->trigger();
  });
  add_choice(
      "", "Plane", always(plane_names()), has_slices,
      [](const Exercise& now) { return std::to_underlying(now.picture->plane); },
      [](Exercise& next, int plane) {
        set_picture(next, another_slice(*next.picture, Plane(plane), std::nullopt));
      });
  add_field(
      "Slice", 4, has_slices, [](const Exercise& now) { return text("{}", now.picture->slice); },
      [](Exercise& next, const std::string& typed) {
        next.picture = another_slice(*next.picture, next.picture->plane, typed_whole(typed));
      });
}

void ExercisePanel::add_size_controls() {
  add_field("Values", 20, is_typed_row, [](const Exercise& now) { return join(now.values, ", "); }, take_row);
  add_field(
      "Input size", 8,
      [](const Exercise& now) { return now.stage != Stage::cell && (now.backward || !is_typed_row(now)); },
      [](const Exercise& now) { return size_text(now.from, now); },
      [](Exercise& next, const std::string& typed) { next.from = typed_size(next, typed); });
  add_field(
      "Output size", 8,
      [](const Exercise& now) {
        return now.picture ? now.degrees == 0 : now.has_cells() && !(now.backward && is_typed_row(now));
      },
      [](const Exercise& now) { return size_text(now.to, now); },
      [](Exercise& next, const std::string& typed) {
        next.to = typed_size(next, typed);
        next.scale.reset();
      });
  add_field(
      "Scale", 4, [](const Exercise& now) { return now.has_cells() && !now.backward && !is_patterned(now); },
      [](const Exercise& now) { return now.scale ? plain_number(*now.scale) : ""; },
      [](Exercise& next, const std::string& typed) {
        next.scale = trim(typed).empty() ? std::nullopt : std::optional(typed_number(typed));
      });
}

void ExercisePanel::add_number_controls() {
  const auto add_number = [this](const QString& title, int letters, const Applies& applies,
                                 double Exercise::* number) {
    add_field(
        title, letters, applies, [=](const Exercise& now) { return plain_number(now.*number); },
        [=](Exercise& next, const std::string& typed) { next.*number = typed_number(typed); });
  };
  const auto add_count = [this](const QString& title, const Applies& applies, Index Exercise::* count) {
    add_field(
        title, 3, applies, [=](const Exercise& now) { return text("{}", now.*count); },
        [=](Exercise& next, const std::string& typed) { next.*count = typed_whole(typed); });
  };
  add_count("Shift", is_patterned, &Exercise::shift);
  add_count("Rank k", is_statistics, &Exercise::k);
  add_number("Offset", 8, is_statistics, &Exercise::offset);
  add_number("Degrees", 4, has_picture, &Exercise::degrees);
  add_count("Turns", [](const Exercise& now) { return now.degrees != 0; }, &Exercise::turns);
  add_field(
      "Frequency", 5, is_wave, [](const Exercise& now) { return plain_number(*now.frequency); },
      [](Exercise& next, const std::string& typed) { next.frequency = typed_number(typed); });
  add_field(
      "Point", 5, is_kernel_view, [](const Exercise& now) { return plain_number(now.point.value()[0]); },
      [](Exercise& next, const std::string& typed) { next.point = Vec3{typed_number(typed)}; });
  add_tick(
      "Backward", [](const Exercise& now) { return is_flat(now) && !is_patterned(now) && !now.labels; },
      &Exercise::backward, [](Exercise& next, bool on) { next.backward = on; });
}

void ExercisePanel::add_instrument_controls() {
  row_->insertSpacing(row_->count() - 1, 24);
  add_tick(
      "Magnifier", has_picture, [](const Exercise& now) { return now.point.has_value(); },
      [](Exercise& next, bool on) { next.point = on ? std::optional(Vec3{0.5, 0.5}) : std::nullopt; });
  add_tick("Spectrum", has_picture, &Exercise::spectrum, [](Exercise& next, bool on) { next.spectrum = on; });
}

}  // namespace voxscope
