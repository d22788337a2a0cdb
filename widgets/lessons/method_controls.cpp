// The ExercisePanel's second and third rows: which methods lie side by side, and the options of one.

#include <algorithm>

#include "core/data/error.h"
#include "widgets/lessons/exercise_panel.h"

namespace voxscope {
namespace {

bool has_methods(const Exercise& exercise) {
  return exercise.stage != Stage::statistics;
}

bool resizes(const Exercise& exercise) {
  return exercise.has_cells() || (exercise.picture && exercise.degrees == 0);
}

QStringList offered_titles(const Exercise& exercise) {
  QStringList titles;
  for (const Method& method : offered_methods(exercise)) titles << qt(title(method));
  return titles;
}

// The options stay, as far as the new family has them.
void take_family(Exercise& exercise, std::size_t slot, int choice) {
  const std::vector<Method> offered = offered_methods(exercise);
  if (choice == std::ssize(offered)) {
    if (slot < exercise.methods.size())
      exercise.methods.erase(exercise.methods.begin() + static_cast<Index>(slot));
    return;
  }
  exercise.methods.resize(std::max(exercise.methods.size(), slot + 1));
  Method& method = exercise.methods[slot];
  const Method& family = offered[choice];
  if (method.convention != Convention::linear_antialias || family.convention != Convention::linear)
    method.convention = family.convention;
  method.kernel = family.kernel;
  method.push = family.push;
}

}  // namespace

void ExercisePanel::add_method_row() {
  start_row();
  for (std::size_t slot = 0; slot < most_methods; ++slot) {
    QComboBox* box = add_choice(
        slot == 0 ? "Methods" : "",
        std::array{"Method", "Second method", "Third method", "Fourth method", "Fifth method"}[slot],
        [=](const Exercise& now) {
          QStringList titles = offered_titles(now);
          if (slot > 0) titles << (slot < now.methods.size() ? "nothing" : "add another…");
          return titles;
        },
        [=](const Exercise& now) { return has_methods(now) && slot <= now.methods.size(); },
        [=](const Exercise& now) {
          const std::vector<Method> offered = offered_methods(now);
          return slot < now.methods.size() ? position_in(offered, family_of(now.methods[slot]))
                                           : static_cast<int>(offered.size());
        },
        [=](Exercise& next, int choice) { take_family(next, slot, choice); });
    connect(box, &QComboBox::activated, [=, this] { lesson_session_.focus_on(slot); });
  }
}

void ExercisePanel::add_option_row() {
  const auto shown = [this](const Exercise& now) { return now.methods[lesson_session_.board().focus]; };
  const auto edited = [this](Exercise& next) -> Method& {
    return next.methods[lesson_session_.board().focus];
  };
  start_row();
  QComboBox* whose = add_choice(
      "Options", "Options of",
      [](const Exercise& now) {
        QStringList titles;
        for (const Method& method : now.methods)
          titles << qt(text("{}: {}", titles.size() + 1, title(family_of(method))));
        return titles;
      },
      has_methods, [this](const Exercise&) { return static_cast<int>(lesson_session_.board().focus); },
      [](Exercise&, int) {});
  // Before the edit that follows a choice puts the old one back.
  connect(whose, &QComboBox::currentIndexChanged, [this](int method) { lesson_session_.focus_on(method); });

  QStringList dtypes;
  for (const DType dtype : taught_dtypes()) dtypes << qt(name(dtype));
  add_choice(
      "", "type", always(dtypes), [](const Exercise& now) { return now.has_cells() && !now.labels; },
      [=](const Exercise& now) { return position_in(taught_dtypes(), shown(now).dtype); },
      [=](Exercise& next, int choice) { edited(next).dtype = taught_dtypes()[choice]; });
  for (const auto& [words, convention] : {std::pair{"align_corners", Convention::linear_align_corners},
                                          {"anti-alias", Convention::linear_antialias}}) {
    add_tick(
        words,
        [=](const Exercise& now) {
          const bool suits = convention == Convention::linear_antialias ? now.stage != Stage::cell
                                                                        : shown(now).kernel == nullptr;
          return resizes(now) && family_of(shown(now)).convention == Convention::linear && suits;
        },
        [=](const Exercise& now) { return shown(now).convention == convention; },
        [=](Exercise& next, bool on) { edited(next).convention = on ? convention : Convention::linear; });
  }
  add_tick(
      "by scale", [=](const Exercise& now) { return now.scale && follows_scale(shown(now).convention); },
      [=](const Exercise& now) { return shown(now).by_scale; },
      [=](Exercise& next, bool on) { edited(next).by_scale = on; });

  add_choice(
      "Edge", "Edge", always(edge_names()),
      [](const Exercise& now) { return now.stage == Stage::kernel && !now.frequency; },
      [=](const Exercise& now) { return std::to_underlying(shown(now).edge); },
      [=](Exercise& next, int choice) { edited(next).edge = Edge(choice); });
  add_field(
      "Width", 4,
      [=](const Exercise& now) { return now.stage == Stage::kernel && kernel_of(shown(now)).blends(); },
      [=](const Exercise& now) { return plain_number(shown(now).width); },
      [=](Exercise& next, const std::string& typed) { edited(next).width = typed_number(typed); });

  add_tick(
      "blend light", has_picture, [=](const Exercise& now) { return shown(now).in_light; },
      [=](Exercise& next, bool on) { edited(next).in_light = on; });
  add_field(
      "Slices", 3, has_slices, [=](const Exercise& now) { return text("{}", shown(now).slices); },
      [=](Exercise& next, const std::string& typed) { edited(next).slices = typed_whole(typed); });
}

}  // namespace voxscope
