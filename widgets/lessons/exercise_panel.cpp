#include "widgets/lessons/exercise_panel.h"

#include <QCheckBox>

namespace voxscope {
namespace {

void show_choice(QComboBox& box, const Control& control) {
  QStringList choices;
  QStringList listed;
  for (const std::string& choice : control.choices) choices << qt(choice);
  for (int i = 0; i < box.count(); ++i) listed << box.itemText(i);
  if (listed != choices) {
    box.clear();
    box.addItems(choices);
  }
  box.setCurrentText(qt(control.value));
}

void show_control(QWidget* widget, const Control& control) {
  if (auto* box = qobject_cast<QComboBox*>(widget)) show_choice(*box, control);
  if (auto* tick = qobject_cast<QCheckBox*>(widget)) tick->setChecked(control.value == ticked);
  if (auto* field = qobject_cast<QLineEdit*>(widget)) {
    field->setMaximumWidth(field->fontMetrics().horizontalAdvance('0') * control.letters + 14);
    show_in(field, qt(control.value));
  }
}

}  // namespace

ExercisePanel::ExercisePanel(LessonSession& lesson_session, QAction* own_picture,
                             std::function<void()> on_entry)
    : lesson_session_(lesson_session),
      own_picture_(own_picture),
      on_entry_(std::move(on_entry)),
      refusal_(make_label("exercise refusal", "error")) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(14, 8, 14, 8);
  column->setSpacing(5);
  // The figure keeps its size while controls come and go.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  for (QHBoxLayout*& row : rows_) {
    row = new QHBoxLayout;
    row->setSpacing(6);
    column->addLayout(row);
  }
  column->addWidget(refusal_);
  lesson_session.on_change([this] { refresh(); });
}

void ExercisePanel::refresh() {
  say(refusal_, "");
  const std::vector<Control> controls = controls_of(lesson_session_.board());
  if (!std::ranges::equal(controls, shown_, {}, &Control::name)) arrange(controls);
  for (const Control& control : controls) show_control(built_.at(control.name).widget, control);
}

void ExercisePanel::arrange(const std::vector<Control>& controls) {
  shown_.assign_range(controls | std::views::transform(&Control::name));
  for (QHBoxLayout* row : rows_) {
    while (const QLayoutItem* item = row->takeAt(0)) delete item;
  }
  QWidget* before = nullptr;
  for (const Control& control : controls) {
    if (!built_.contains(control.name))
      built_[control.name] = {new QLabel(qt(control.label)), build(control)};
    const auto [label, widget] = built_.at(control.name);
    QHBoxLayout* row = rows_.at(control.row);
    label->setProperty("role", "quiet");
    // The first of each row lines up with the others.
    const bool first = row->count() == 0;
    label->setFixedWidth(fontMetrics().horizontalAdvance(first ? "Methods" : label->text()) + 10);
    label->setAlignment((first ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    if (first || control.name.ends_with("method"))
      widget->setFixedWidth(
          fontMetrics().horizontalAdvance(first ? "1: average pooling" : "average pooling") + 36);
    row->addWidget(label);
    row->addWidget(widget);
    if (before != nullptr) setTabOrder(before, widget);
    before = widget;
  }
  for (QHBoxLayout* row : rows_) {
    row->addStrut(QLineEdit().sizeHint().height() + 2);
    row->addStretch();
  }
  // Listeners may come again while a field that is hidden gives up the focus.
  for (const auto& [name, parts] : std::map(built_)) {
    parts.label->setVisible(std::ranges::contains(shown_, name) && !parts.label->text().isEmpty());
    parts.widget->setVisible(std::ranges::contains(shown_, name));
  }
}

QWidget* ExercisePanel::build(const Control& control) {
  const std::string& name = control.name;
  if (control.kind == Control::Kind::file) return make_push_button(own_picture_, qt(name));
  if (control.kind == Control::Kind::field) {
    QLineEdit* field = make_field(qt(name), [=, this](const QString& typed) { enter(name, typed); });
    field->setMaxLength(1000);
    return field;
  }
  if (control.kind == Control::Kind::tick) {
    auto* tick = new QCheckBox(qt(name));
    tick->setAccessibleName(qt(name));
    connect(tick, &QCheckBox::clicked, [=, this](bool on) { enter(name, on ? ticked : ""); });
    return tick;
  }
  QComboBox* box = make_choice(qt(name), {}, [](int) {});
  connect(box, &QComboBox::activated, [=, this](int choice) { enter(name, box->itemText(choice)); });
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaxVisibleItems(20);
  return box;
}

void ExercisePanel::enter(const std::string& name, const QString& entry) {
  const std::string refusal = lesson_session_.enter(name, entry.toStdString());
  if (refusal.empty()) return on_entry_();
  say(refusal_, qt(refusal));
}

}  // namespace voxscope
