#include "widgets/controls/controls.h"

#include <QAction>
#include <QBoxLayout>
#include <QScrollArea>
#include <QWheelEvent>

#include "widgets/theme.h"

namespace voxscope {
namespace {

// Scrolling a panel must not change the values that pass under the pointer.
template <class Control>
class WithoutWheel : public Control {
 public:
  using Control::Control;

 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

// Until something is typed in it, undo is the document's.
class Field : public QLineEdit {
 protected:
  bool event(QEvent* event) override {
    const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
    if (key != nullptr && !isModified() &&
        (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)))
      return false;
    return QLineEdit::event(event);
  }
};

}  // namespace

QLabel* make_label(const QString& name, const char* role) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setFocusPolicy(Qt::NoFocus);
  label->setMinimumWidth(1);  // A long file name must not widen its panel.
  label->setProperty("role", role);
  return label;
}

void say(QLabel* label, const QString& words) {
  label->setText(words);
  label->setHidden(words.isEmpty());
}

void set_plain_tooltip(QWidget* widget, const QString& words) {
  widget->setToolTip("<p>" + words.toHtmlEscaped() + "</p>");
}

QToolButton* make_button(const QString& icon_name, const QString& name,
                         const std::function<void()>& on_click) {
  auto* button = new QToolButton;
  button->setIcon(icon(icon_name));
  button->setAccessibleName(name);
  set_plain_tooltip(button, name);
  QObject::connect(button, &QToolButton::clicked, on_click);
  return button;
}

QPushButton* make_push_button(QAction* action, const QString& words) {
  auto* button = new QPushButton(words);
  button->setAccessibleName(words);
  button->setToolTip(action->toolTip());
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
  button->setEnabled(action->isEnabled());
  return button;
}

QComboBox* make_choice(const QString& name, const QStringList& choices,
                       const std::function<void(int)>& on_choice) {
  auto* box = new WithoutWheel<QComboBox>;
  box->setAccessibleName(name);
  box->addItems(choices);
  box->setFocusPolicy(Qt::StrongFocus);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(5);
  QObject::connect(box, &QComboBox::activated, on_choice);
  return box;
}

QLineEdit* make_field(const QString& name, const std::function<void(const QString&)>& on_entry) {
  auto* field = new Field;
  field->setAccessibleName(name);
  QObject::connect(field, &QLineEdit::editingFinished, [field, on_entry] {
    if (!field->isModified()) return;
    field->setModified(false);
    on_entry(field->text());
  });
  return field;
}

void show_in(QLineEdit* field, const QString& words) {
  if (field->isModified() || field->text() == words) return;
  const bool was_selected = field->hasSelectedText();
  field->setText(words);
  // Or what is typed next would be added to it.
  if (was_selected) field->selectAll();
  if (!field->hasFocus()) field->setCursorPosition(0);
}

QSlider* make_slider(const QString& name, const std::function<void(int)>& on_move,
                     const std::function<void()>& on_release) {
  auto* slider = new WithoutWheel<QSlider>(Qt::Horizontal);
  slider->setAccessibleName(name);
  slider->setFocusPolicy(Qt::StrongFocus);
  QObject::connect(slider, &QSlider::valueChanged, [=](int position) {
    on_move(position);
    if (!slider->isSliderDown()) on_release();
  });
  QObject::connect(slider, &QSlider::sliderReleased, on_release);
  return slider;
}

void show_in(QSlider* slider, int position, int maximum) {
  if (slider->isSliderDown()) return;
  const QSignalBlocker silent(slider);
  slider->setMaximum(maximum);
  slider->setPageStep(std::max(1, maximum / 10));
  slider->setValue(position);
}

QFormLayout* make_form(QWidget* owner) {
  auto* form = new QFormLayout(owner);
  form->setContentsMargins({});
  form->setHorizontalSpacing(8);
  form->setVerticalSpacing(5);
  form->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  return form;
}

QWidget* make_row(std::initializer_list<QWidget*> parts) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  layout->setSpacing(4);
  for (QWidget* part : parts) layout->addWidget(part, layout->count() == 0 ? 1 : 0);
  row->setFocusProxy(*parts.begin());
  return row;
}

QWidget* page_of(std::initializer_list<QWidget*> parts) {
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setContentsMargins(10, 6, 10, 8);
  for (QWidget* part : parts) layout->addWidget(part, part == *(parts.end() - 1) ? 1 : 0);
  return page;
}

QWidget* scrolling_column(std::initializer_list<QWidget*> parts) {
  auto* content = new QWidget;
  auto* layout = new QVBoxLayout(content);
  layout->setContentsMargins(10, 4, 10, 8);
  for (QWidget* part : parts) layout->addWidget(part);
  layout->addStretch();
  auto* scroller = new QScrollArea;
  scroller->setWidget(content);
  scroller->setWidgetResizable(true);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroller->setFocusPolicy(Qt::NoFocus);
  scroller->setMinimumWidth(250);
  return scroller;
}

}  // namespace voxscope
