#include "widgets/lessons/editor_panel.h"

#include <QMessageBox>

#include "core/base/text.h"
#include "widgets/controls/controls.h"
#include "widgets/lessons/markup.h"

namespace voxscope {
namespace {

QLabel* caption(const QString& words) {
  QLabel* label = make_label("caption", "quiet");
  label->setText(words);
  return label;
}

}  // namespace

EditorPanel::EditorPanel(LessonSession& lesson_session)
    : lesson_session_(lesson_session), steps_(new QListWidget), preview_(make_label("text preview", "task")) {
  setFixedWidth(330);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(14, 10, 14, 10);
  column->setSpacing(4);
  add_line("Lesson title", "What it teaches", [](Lesson& lesson) -> std::string& { return lesson.title; });
  column->addWidget(make_step_list(), 3);
  column->addWidget(make_figure_buttons());
  add_line("Step title", "A few words", [this](Lesson& lesson) -> std::string& {
    return lesson.steps[lesson_session_.step_index()].title;
  });
  add_text("Text", R"(Takes **bold**, $x_i^2 + \pi$ and {{output}})", &LessonStep::text, 3);
  add_text("Answer", "With one, the step is a question", &LessonStep::answer, 2);
  add_line("Number to type", "A quote, such as: output at 2", [this](Lesson& lesson) -> std::string& {
    return lesson.steps[lesson_session_.step_index()].asked;
  });
  add_text("Something to try", "Optional", &LessonStep::task, 2);
  preview_->setTextFormat(Qt::RichText);
  preview_->setAlignment(Qt::AlignTop);
  preview_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  column->addWidget(caption("As it will look"));
  column->addWidget(preview_, 3);
  lesson_session.on_change([this] { refresh(); });
}

bool EditorPanel::settle_figure() {
  if (!lesson_session_.has_new_figure()) return true;
  const auto choice =
      QMessageBox::question(this, "Changed figure", "The figure was changed. Keep it in this step?",
                            QMessageBox::Yes | QMessageBox::No | QMessageBox::Cancel, QMessageBox::Yes);
  if (choice == QMessageBox::Yes) lesson_session_.keep_figure();
  if (choice == QMessageBox::No) lesson_session_.go_to(lesson_session_.step_index());
  return choice != QMessageBox::Cancel;
}

QWidget* EditorPanel::make_step_list() {
  steps_->setAccessibleName("Lesson steps");
  steps_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  steps_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  // Queued, since a question must not open in the middle of the list's own click.
  connect(
      steps_, &QListWidget::currentRowChanged, this,
      [this](int row) {
        if (std::cmp_less(row, lesson_session_.lesson().steps.size()) && settle_figure())
          lesson_session_.go_to(row);
        refresh();
      },
      Qt::QueuedConnection);
  QToolButton* up = make_button("up", "Move the step up", [this] { lesson_session_.move_step(-1); });
  QToolButton* down = make_button("down", "Move the step down", [this] { lesson_session_.move_step(1); });
  QToolButton* remove = make_button("close", "Remove the step", [this] { remove_step(); });
  lesson_session_.on_change([=, this] {
    const std::size_t count = lesson_session_.lesson().steps.size();
    up->setEnabled(lesson_session_.step_index() > 0);
    down->setEnabled(lesson_session_.step_index() + 1 < count);
    remove->setEnabled(count > 1);
  });
  auto* buttons = new QWidget;
  auto* stack = new QVBoxLayout(buttons);
  stack->setContentsMargins({});
  stack->setSpacing(0);
  for (QToolButton* button : {up, down, remove}) stack->addWidget(button);
  stack->addStretch();
  return make_row({steps_, buttons});
}

QWidget* EditorPanel::make_figure_buttons() {
  auto* add = new QAction(this);
  add->setToolTip("Adds the figure as it is now, after this step");
  connect(add, &QAction::triggered, [this] {
    lesson_session_.add_step();
    auto* title = findChild<QLineEdit*>("Step title");
    title->setFocus();
    title->selectAll();
  });
  auto* keep = new QAction(this);
  keep->setToolTip("Gives this step the figure as it is now");
  connect(keep, &QAction::triggered, [this] { lesson_session_.keep_figure(); });
  lesson_session_.on_change([=, this] {
    add->setEnabled(lesson_session_.lesson().steps.size() < most_lesson_steps);
    keep->setEnabled(lesson_session_.has_new_figure());
  });
  QPushButton* adding = make_push_button(add, "Add as a step");
  adding->setProperty("role", "primary");
  return make_row({adding, make_push_button(keep, "Keep in this step")});
}

void EditorPanel::add_line(const QString& name, const QString& hint,
                           const std::function<std::string&(Lesson&)>& words) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setAccessibleName(name);
  field->setPlaceholderText(hint);
  connect(field, &QLineEdit::textEdited, [=, this](const QString& typed) {
    lesson_session_.rewrite([&](Lesson& lesson) { words(lesson) = printable(typed.toStdString()); });
  });
  lesson_session_.on_change([=, this] {
    if (!lesson_session_.is_editing()) return;
    Lesson lesson = lesson_session_.lesson();
    if (field->text() != qt(words(lesson))) field->setText(qt(words(lesson)));
  });
  layout()->addWidget(caption(name));
  layout()->addWidget(field);
}

void EditorPanel::add_text(const QString& name, const QString& hint, std::string LessonStep::* words,
                           int stretch) {
  auto* field = new QPlainTextEdit;
  field->setAccessibleName(name);
  field->setPlaceholderText(hint);
  field->setTabChangesFocus(true);
  field->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  field->setMinimumHeight(30);
  const auto typed = [=] { return printable(field->toPlainText().toStdString()); };
  connect(field, &QPlainTextEdit::textChanged, [=, this] {
    previewed_ = words;
    lesson_session_.rewrite(
        [&](Lesson& lesson) { lesson.steps[lesson_session_.step_index()].*words = typed(); });
  });
  lesson_session_.on_change([=, this] {
    if (!lesson_session_.is_editing() || typed() == lesson_session_.step().*words) return;
    const QSignalBlocker silent(field);
    field->setPlainText(qt(lesson_session_.step().*words));
    previewed_ = &LessonStep::text;
  });
  layout()->addWidget(caption(name));
  static_cast<QVBoxLayout*>(layout())->addWidget(field, stretch);
}

void EditorPanel::remove_step() {
  if (QMessageBox::question(this, "Remove the step", "Remove this step, with its words and its figure?") ==
      QMessageBox::Yes)
    lesson_session_.remove_step();
}

void EditorPanel::refresh() {
  if (!lesson_session_.is_editing()) return;
  const QSignalBlocker silent(steps_);
  const std::vector<LessonStep>& steps = lesson_session_.lesson().steps;
  while (steps_->count() > std::ssize(steps)) delete steps_->takeItem(0);
  while (steps_->count() < std::ssize(steps)) steps_->addItem("");
  for (int i = 0; i < steps_->count(); ++i)
    steps_->item(i)->setText(QString::number(i + 1) + "  " + qt(steps[i].title).simplified());
  steps_->setCurrentRow(static_cast<int>(lesson_session_.step_index()));
  const StepWords words = lesson_session_.words();
  const Phrase& shown = previewed_ == &LessonStep::text
                            ? words.text
                            : (previewed_ == &LessonStep::task ? words.task : words.answer);
  preview_->setText(html_of(words.mistakes.empty() ? shown : Phrase{.words = words.mistakes[0]}));
}

}  // namespace voxscope
