#include "widgets/lessons/figure_view.h"

#include <QMouseEvent>

#include "widgets/controls/controls.h"
#include "widgets/lessons/painter.h"

namespace voxscope {
namespace {

ink::Point point_of(const QMouseEvent& event) {
  return {event.position().x(), event.position().y()};
}

bool is_enter(const QKeyEvent& event) {
  return event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter;
}

// A plain field passes Enter on, and the figure would answer by opening it again.
class CellEditor : public QLineEdit {
 public:
  using QLineEdit::QLineEdit;

 protected:
  void keyPressEvent(QKeyEvent* event) override {
    QLineEdit::keyPressEvent(event);
    if (is_enter(*event)) event->accept();
  }
};

}  // namespace

FigureView::FigureView(LessonSession& lesson_session)
    : lesson_session_(lesson_session),
      input_(lesson_session),
      editor_(new CellEditor(this)),
      refusal_(make_label("cell refusal", "refusal")) {
  setAccessibleName("Figure");
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMouseTracking(true);
  setMinimumSize(420, 300);
  editor_->setAccessibleName("Cell value");
  editor_->setAlignment(Qt::AlignCenter);
  editor_->setMaxLength(40);
  refusal_->setParent(this);
  refusal_->setWordWrap(false);
  connect(editor_, &QLineEdit::editingFinished, this, [this] { take_value(); });
  lesson_session.on_change([this] { refresh(); });
}

ink::FigureLook FigureView::look() const {
  return {.toolkit = window_toolkit(),
          .dark = palette().base().color().lightness() < 128,
          .large_type = lesson_session_.large_type(),
          .density = devicePixelRatio(),
          .camera = input_.targets().camera};
}

void FigureView::refresh() {
  close_editor();
  setAccessibleDescription(qt(lesson_session_.board().spoken()));
  update();
}

void FigureView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint(painter, rect(), input_.draw(in_ink(rect()), look()));
}

void FigureView::resizeEvent(QResizeEvent* /*event*/) {
  close_editor();
}

void FigureView::mousePressEvent(QMouseEvent* event) {
  // The targets must be those of the board as it is now.
  repaint();
  input_.press(point_of(*event));
}

void FigureView::mouseMoveEvent(QMouseEvent* event) {
  // In the order of Grip.
  constexpr std::array cursors{Qt::ArrowCursor, Qt::PointingHandCursor, Qt::CrossCursor, Qt::SizeAllCursor,
                               Qt::OpenHandCursor};
  if (!event->buttons().testFlag(Qt::LeftButton))
    return setCursor(cursors.at(std::to_underlying(input_.grip_at(point_of(*event)))));
  input_.drag(point_of(*event));
  update();
}

void FigureView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (input_.grip_at(point_of(*event)) == FigureInput::Grip::cell) open_editor({});
}

void FigureView::keyPressEvent(QKeyEvent* event) {
  if (!editor_->isHidden()) {
    if (event->key() == Qt::Key_Escape) close_editor();
  } else if (event->key() == Qt::Key_Escape) {
    input_.choose(std::nullopt, 0);
  } else if (is_enter(*event) || event->key() == Qt::Key_F2) {
    open_editor({});
  } else if (!event->text().isEmpty() && event->text().front().isPrint()) {
    open_editor(event->text());
  } else {
    QWidget::keyPressEvent(event);
  }
}

void FigureView::open_editor(const QString& typed) {
  const std::optional<std::string> value = input_.typed_value();
  if (!value) return;
  const QRect area = qt(input_.typing_area()).toRect();
  QFont large = font();
  large.setPixelSize(area.height() * 3 / 5);
  editor_->setFont(large);
  editor_->setGeometry(area);
  editor_->setText(typed.isEmpty() ? qt(*value) : typed);
  editor_->show();
  editor_->setFocus();
  if (typed.isEmpty()) editor_->selectAll();
}

void FigureView::close_editor() {
  const QSignalBlocker silent(editor_);
  if (editor_->hasFocus()) setFocus();
  editor_->hide();
  refusal_->hide();
}

void FigureView::take_value() {
  const QString typed = editor_->text();
  const bool still_typing = editor_->hasFocus();
  const std::string refusal = input_.type_value(typed.toStdString());
  if (refusal.empty()) return;
  if (still_typing) {
    open_editor(typed);
    editor_->selectAll();
  }
  refusal_->setText(qt(refusal));
  refusal_->adjustSize();
  refusal_->move(std::max(0, std::min(editor_->x(), width() - refusal_->width())),
                 editor_->geometry().bottom() + 6);
  refusal_->show();
}

}  // namespace voxscope
