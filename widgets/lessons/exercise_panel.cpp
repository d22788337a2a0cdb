#include "widgets/lessons/exercise_panel.h"

#include <algorithm>

#include "core/data/error.h"

namespace voxscope {
namespace {

// The two ticks stand for the other kinds of linear.
const std::vector listed_conventions{Convention::nearest, Convention::nearest_exact, Convention::linear,
                                     Convention::avg_pool, Convention::max_pool};

bool to_every_exercise(const Exercise& /*exercise*/) {
  return true;
}
bool resizes(const Exercise& exercise) {
  return exercise.stage != Stage::statistics;
}
bool is_flat(const Exercise& exercise) {
  return exercise.stage == Stage::row || exercise.stage == Stage::grid;
}
bool is_patterned(const Exercise& exercise) {
  return exercise.pattern != TestPattern::none;
}
bool is_linear(const Method& method) {
  return method.convention == Convention::linear ||
         !std::ranges::contains(listed_conventions, method.convention);
}

template <class Items, class Item>
int position_in(const Items& items, const Item& item) {
  return static_cast<int>(std::ranges::find(items, item) - items.begin());
}

std::string size_text(const Index3& size, const Exercise& exercise) {
  return join(std::span(size).first(exercise.axes()), ", ");
}

Index typed_whole(const std::string& typed) {
  const double number = typed_number(typed);
  if (number != std::floor(number) || std::abs(number) > 128)
    fail(ErrorCode::bad_argument, "{} will not do; use a small whole number", number);
  return static_cast<Index>(number);
}

void take_row(Exercise& exercise, const std::string& typed) {
  exercise.values = typed_numbers(typed);
  (exercise.backward ? exercise.to : exercise.from)[0] = std::ssize(exercise.values);
  if (exercise.backward) exercise.scale.reset();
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
    Exercise plain = plain_exercise(exercise.stage);
    plain.methods = exercise.methods;
    plain.labels = exercise.labels;
    exercise = plain;
  }
}

}  // namespace

ExercisePanel::ExercisePanel(LessonSession& lesson_session, std::function<void()> on_entry)
    : lesson_session_(lesson_session),
      on_entry_(std::move(on_entry)),
      rows_(new QVBoxLayout(this)),
      refusal_(make_label("exercise refusal", "error")) {
  rows_->setContentsMargins(14, 8, 14, 8);
  rows_->setSpacing(5);
  // The figure keeps its size while controls come and go.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  add_array_row();
  add_method_row(0);
  add_method_row(1);
  rows_->addWidget(refusal_);
  lesson_session.on_change([this] { say(refusal_, ""); });
}

void ExercisePanel::add_array_row() {
  start_row();
  add_choice(
      "View", "View", {"1D row", "2D grid", "3D cell", "Statistics"}, to_every_exercise,
      [](const Exercise& now) { return std::to_underlying(now.stage); },
      [](Exercise& next, int stage) {
        if (Stage(stage) != next.stage) next = plain_exercise(Stage(stage));
      });
  add_choice(
      "", "Content", {"Numbers", "Labels", "Stripes", "Zone plate"}, is_flat,
      [](const Exercise& now) {
        return is_patterned(now) ? 1 + std::to_underlying(now.pattern) : int{now.labels};
      },
      take_content);
  const auto is_typed_row = [](const Exercise& now) { return now.axes() == 1 && !is_patterned(now); };
  add_field("Values", 20, is_typed_row, [](const Exercise& now) { return join(now.values, ", "); }, take_row);
  add_field(
      "Input size", 6,
      [=](const Exercise& now) { return is_flat(now) && (now.backward || !is_typed_row(now)); },
      [](const Exercise& now) { return size_text(now.from, now); },
      [](Exercise& next, const std::string& typed) {
        next.from = exercise_size(typed_numbers(typed), next.axes());
      });
  add_field(
      "Output size", 6,
      [=](const Exercise& now) { return resizes(now) && !(now.backward && is_typed_row(now)); },
      [](const Exercise& now) { return size_text(now.to, now); },
      [](Exercise& next, const std::string& typed) {
        next.to = exercise_size(typed_numbers(typed), next.axes());
        next.scale.reset();
      });
  add_field(
      "Scale", 4, [](const Exercise& now) { return resizes(now) && !now.backward && !is_patterned(now); },
      [](const Exercise& now) { return now.scale ? plain_number(*now.scale) : ""; },
      [](Exercise& next, const std::string& typed) {
        next.scale = trim(typed).empty() ? std::nullopt : std::optional(typed_number(typed));
      });
  add_field(
      "Shift", 3, is_patterned, [](const Exercise& now) { return text("{}", now.shift); },
      [](Exercise& next, const std::string& typed) { next.shift = typed_whole(typed); });
  add_field(
      "Rank k", 3, std::not_fn(resizes), [](const Exercise& now) { return text("{}", now.k); },
      [](Exercise& next, const std::string& typed) { next.k = typed_whole(typed); });
  add_field(
      "Offset", 8, std::not_fn(resizes), [](const Exercise& now) { return plain_number(now.offset); },
      [](Exercise& next, const std::string& typed) { next.offset = typed_number(typed); });
  add_tick(
      "Backward", "Backward",
      [](const Exercise& now) { return is_flat(now) && !is_patterned(now) && !now.labels; },
      &Exercise::backward, [](Exercise& next, bool on) { next.backward = on; });
}

void ExercisePanel::add_method_row(std::size_t method) {
  const bool second = method == 1;
  const QString prefix = second ? "Second " : "";
  const auto where = [=](const std::function<bool(const Exercise&, const Method&)>& condition) {
    return [=](const Exercise& now) {
      return resizes(now) && method < now.methods.size() && condition(now, now.methods[method]);
    };
  };
  start_row();
  QStringList names{"nearest", "nearest-exact", "linear", "average pooling", "max pooling"};
  if (second) names << "nothing";
  add_choice(
      second ? "Beside it" : "Method", second ? "Second method" : "Method", names, resizes,
      [=](const Exercise& now) {
        if (method >= now.methods.size()) return static_cast<int>(listed_conventions.size());
        const Method& shown = now.methods[method];
        return position_in(listed_conventions, is_linear(shown) ? Convention::linear : shown.convention);
      },
      [=](Exercise& next, int choice) {
        if (choice == std::ssize(listed_conventions)) return next.methods.resize(1);
        next.methods.resize(std::max(next.methods.size(), method + 1));
        next.methods[method].convention = listed_conventions[choice];
      });
  QStringList dtypes;
  for (const DType dtype : taught_dtypes()) dtypes << qt(name(dtype));
  add_choice(
      "", prefix + "type", dtypes, where([](const Exercise& now, const Method&) { return !now.labels; }),
      [=](const Exercise& now) { return position_in(taught_dtypes(), now.methods[method].dtype); },
      [=](Exercise& next, int choice) { next.methods[method].dtype = taught_dtypes()[choice]; });
  for (const auto& [title, convention] : {std::pair{"align_corners", Convention::linear_align_corners},
                                          {"anti-alias", Convention::linear_antialias}}) {
    add_tick(
        title, prefix + title, where([=](const Exercise& now, const Method& shown) {
          return is_linear(shown) && (is_flat(now) || convention != Convention::linear_antialias);
        }),
        [=](const Exercise& now) { return now.methods[method].convention == convention; },
        [=](Exercise& next, bool on) {
          next.methods[method].convention = on ? convention : Convention::linear;
        });
  }
  add_tick(
      "by scale", prefix + "by scale", where([](const Exercise& now, const Method& shown) {
        return now.scale && follows_scale(shown.convention);
      }),
      [=](const Exercise& now) { return now.methods[method].by_scale; },
      [=](Exercise& next, bool on) { next.methods[method].by_scale = on; });
}

void ExercisePanel::start_row() {
  row_ = new QHBoxLayout;
  row_->setSpacing(6);
  row_->addStrut(QLineEdit().sizeHint().height() + 2);
  row_->addStretch();
  rows_->addLayout(row_);
}

void ExercisePanel::place(const QString& title, QWidget* control, const Applies& applies,
                          const std::function<void(const Exercise&)>& show) {
  auto* label = new QLabel(title);
  label->setProperty("role", "quiet");
  // The first, after the row's strut and stretch, lines up with those of the other rows.
  const bool first = row_->count() == 2;
  label->setFixedWidth(first ? fontMetrics().horizontalAdvance("Beside it ") : label->sizeHint().width() + 8);
  label->setAlignment((first ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  if (first) control->setFixedWidth(fontMetrics().horizontalAdvance("average pooling") + 36);
  for (QWidget* part : std::initializer_list<QWidget*>{label, control})
    row_->insertWidget(row_->count() - 1, part);
  lesson_session_.on_change([=, this] {
    const Exercise& exercise = lesson_session_.board().exercise;
    label->setVisible(applies(exercise) && !title.isEmpty());
    control->setVisible(applies(exercise));
    if (applies(exercise)) show(exercise);
  });
}

void ExercisePanel::add_field(const QString& title, int letters, const Applies& applies,
                              const std::function<std::string(const Exercise&)>& shown,
                              const std::function<void(Exercise&, const std::string&)>& take) {
  QLineEdit* field = make_field(title, [=, this](const QString& typed) {
    edit([&](Exercise& next) { take(next, typed.toStdString()); });
  });
  field->setMaxLength(1000);
  field->setMaximumWidth(fontMetrics().horizontalAdvance('0') * letters + 14);
  place(title, field, applies, [=](const Exercise& now) { show_in(field, qt(shown(now))); });
}

void ExercisePanel::add_tick(const QString& title, const QString& name, const Applies& applies,
                             const Applies& ticked, const std::function<void(Exercise&, bool)>& take) {
  auto* tick = new QCheckBox(title);
  tick->setAccessibleName(name);
  connect(tick, &QCheckBox::clicked, [=, this](bool on) { edit([&](Exercise& next) { take(next, on); }); });
  place("", tick, applies, [=](const Exercise& now) { tick->setChecked(ticked(now)); });
}

void ExercisePanel::add_choice(const QString& title, const QString& name, const QStringList& choices,
                               const Applies& applies, const std::function<int(const Exercise&)>& shown,
                               const std::function<void(Exercise&, int)>& take) {
  QComboBox* box = make_choice(name, choices,
                               [=, this](int choice) { edit([&](Exercise& next) { take(next, choice); }); });
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  place(title, box, applies, [=](const Exercise& now) { box->setCurrentIndex(shown(now)); });
}

void ExercisePanel::edit(const std::function<void(Exercise&)>& change) {
  const std::string refusal = lesson_session_.edit(change);
  if (refusal.empty()) return on_entry_();
  say(refusal_, sentence(refusal) + '.');
}

}  // namespace voxscope
