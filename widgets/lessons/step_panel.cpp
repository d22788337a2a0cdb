#include "widgets/lessons/step_panel.h"

#include "core/base/text.h"
#include "widgets/controls/controls.h"
#include "widgets/lessons/markup.h"

namespace voxscope {
namespace {

QPushButton* button_for(QAction* action, const char* role) {
  QPushButton* button = make_push_button(action, action->iconText());
  button->setProperty("role", role);
  button->setFocusPolicy(Qt::TabFocus);
  QObject::connect(action, &QAction::changed, button, [=] {
    button->setText(action->iconText());
    button->setAccessibleName(action->iconText());
  });
  return button;
}

}  // namespace

StepPanel::StepPanel(LessonSession& lesson_session, QAction* back, QAction* next, QAction* another)
    : lesson_session_(lesson_session),
      progress_(make_label("step progress", "quiet")),
      title_(make_label("step title", "heading")),
      text_(make_label("step text")),
      typed_(new QLineEdit),
      marking_(make_label("step marking")),
      answer_(make_label("step answer", "answer")),
      task_(make_label("step task", "task")),
      mistakes_(make_label("step mistakes", "error")),
      another_(button_for(another, nullptr)) {
  typed_->setAccessibleName("Your answer");
  typed_->setPlaceholderText("Type your answer, and press Enter");
  typed_->setMaxLength(40);
  connect(typed_, &QLineEdit::returnPressed,
          [this] { lesson_session_.answer(typed_->text().toStdString()); });
  for (QLabel* label : {text_, answer_, task_}) label->setTextFormat(Qt::RichText);
  QWidget* words =
      scrolling_column({progress_, title_, text_, typed_, marking_, answer_, task_, mistakes_, another_});
  text_->parentWidget()->layout()->setContentsMargins(18, 16, 18, 4);
  text_->parentWidget()->layout()->setSpacing(12);

  auto* buttons = new QHBoxLayout;
  buttons->setContentsMargins(18, 4, 18, 14);
  buttons->setSpacing(8);
  buttons->addWidget(button_for(back, nullptr), 1);
  buttons->addWidget(button_for(next, "primary"), 2);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(words);
  layout->addLayout(buttons);
  lesson_session.on_change([this] { refresh(); });
}

void StepPanel::refresh() {
  const LessonStep& step = lesson_session_.step();
  const bool open = lesson_session_.board().hidden;
  progress_->setText(
      qt(text("Step {} of {}{}", lesson_session_.step_index() + 1, lesson_session_.lesson().steps.size(),
              step.answer.empty() ? "" : ": predict, then reveal")));
  title_->setText(qt(step.title));
  const StepWords words = lesson_session_.words();
  text_->setText(html_of(words.text));
  typed_->setVisible(open && !step.asked.empty());
  if (lesson_session_.marking().words.empty()) typed_->clear();
  say(marking_, qt(lesson_session_.marking().words));
  say(mistakes_, qt(join(words.mistakes, "\n")));
  another_->setVisible(step.examples.has_value());
  say(answer_, open ? "" : html_of(words.answer));
  say(task_, open || step.task.empty() ? "" : "<b>Try it.</b> " + html_of(words.task));

  const int size = lesson_session_.large_type() ? 21 : 15;
  setFixedWidth(lesson_session_.large_type() ? 420 : 330);
  for (QLabel* label : {progress_, title_, text_, marking_, answer_, task_}) {
    QFont type = label->font();
    type.setPixelSize(label == title_ ? size * 4 / 3 : (label == progress_ ? size * 7 / 8 : size));
    if (type != label->font()) label->setFont(type);
  }
}

}  // namespace voxscope
