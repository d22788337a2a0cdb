#include "widgets/lessons/exercise_panel.h"

namespace voxscope {

ExercisePanel::ExercisePanel(LessonSession& lesson_session, QAction* own_picture,
                             std::function<void()> on_entry)
    : lesson_session_(lesson_session),
      on_entry_(std::move(on_entry)),
      rows_(new QVBoxLayout(this)),
      refusal_(make_label("exercise refusal", "error")) {
  rows_->setContentsMargins(14, 8, 14, 8);
  rows_->setSpacing(5);
  // The figure keeps its size while controls come and go.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  start_row();
  add_view_controls();
  add_picture_controls(own_picture);
  add_size_controls();
  add_number_controls();
  add_method_row();
  add_option_row();
  add_instrument_controls();
  rows_->addWidget(refusal_);
  lesson_session.on_change([this] { say(refusal_, ""); });
}

ExercisePanel::Choices ExercisePanel::always(const QStringList& choices) {
  return [=](const Exercise&) { return choices; };
}

ExercisePanel::Choices ExercisePanel::always(const std::vector<std::string>& choices) {
  QStringList titles;
  for (const std::string& choice : choices) titles << qt(choice);
  return always(titles);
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
  label->setFixedWidth(first ? fontMetrics().horizontalAdvance("Methods ") : label->sizeHint().width() + 8);
  label->setAlignment((first ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  if (first || control->accessibleName().endsWith("method"))
    control->setFixedWidth(fontMetrics().horizontalAdvance(first ? "1: average pooling" : "average pooling") +
                           36);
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

void ExercisePanel::add_tick(const QString& title, const Applies& applies, const Applies& ticked,
                             const std::function<void(Exercise&, bool)>& take) {
  auto* tick = new QCheckBox(title);
  tick->setAccessibleName(title);
  connect(tick, &QCheckBox::clicked, [=, this](bool on) { edit([&](Exercise& next) { take(next, on); }); });
  place("", tick, applies, [=](const Exercise& now) { tick->setChecked(ticked(now)); });
}

QComboBox* ExercisePanel::add_choice(const QString& title, const QString& name, const Choices& choices,
                                     const Applies& applies, const std::function<int(const Exercise&)>& shown,
                                     const std::function<void(Exercise&, int)>& take) {
  QComboBox* box =
      make_choice(name, {}, [=, this](int choice) { edit([&](Exercise& next) { take(next, choice); }); });
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaxVisibleItems(20);
  place(title, box, applies, [=, listed = std::make_shared<QStringList>()](const Exercise& now) {
    const QSignalBlocker silent(box);
    if (std::exchange(*listed, choices(now)) != choices(now)) {
      box->clear();
      box->addItems(*listed);
    }
    box->setCurrentIndex(shown(now));
  });
  return box;
}

void ExercisePanel::edit(const std::function<void(Exercise&)>& change) {
  const std::string refusal = lesson_session_.edit(change);
  if (refusal.empty()) return on_entry_();
  say(refusal_, sentence(refusal) + '.');
}

}  // namespace voxscope
