#include "widgets/lessons/figure_view.h"

#include <QMouseEvent>

#include "widgets/controls/controls.h"

namespace voxscope {

FigureView::FigureView(LessonSession& lesson_session)
    : lesson_session_(lesson_session),
      editor_(new QLineEdit(this)),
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

QRectF FigureView::area_of(const CellAddress& place, std::size_t method) const {
  QRectF area;
  // Methods may share one drawing of what is given.
  for (const CellArea& cell : targets_.cells) {
    if (cell.place == place && (area.isNull() || cell.method == method)) area = cell.area;
  }
  return area;
}

FigureLook FigureView::look() const {
  return {palette(), lesson_session_.large_type(), targets_.camera};
}

void FigureView::choose_neighbour(int steps) {
  const Exercise& exercise = lesson_session_.board().exercise;
  if (exercise.stage >= Stage::kernel) {
    lesson_session_.edit([&](Exercise& next) {
      double& x = next.point.emplace(next.point.value_or(Vec3{0.5, 0.5}))[0];
      x = next.picture ? std::clamp(x + 0.05 * steps, 0.0, 1.0) : x + 0.25 * steps;
    });
    return;
  }
  CellAddress place =
      exercise.chosen.value_or(CellAddress{exercise.backward || exercise.stage == Stage::statistics});
  const Index3& size = place.in_input ? exercise.from : exercise.to;
  if (exercise.chosen)
    place.index = index_at((flat_index(place.index, size) + count_of(size) + steps) % count_of(size), size);
  lesson_session_.choose(place, lesson_session_.board().focus);
}

void FigureView::refresh() {
  close_editor();
  const FigureState& board = lesson_session_.board();
  QStringList spoken;
  for (std::size_t method = 0; method < board.exercise.methods.size() && !board.hidden; ++method) {
    if (board.exercise.stage == Stage::kernel)
      spoken << board.title(method) + ": " + kernel_sum(board, method);
    if (board.exercise.has_cells() && !board.solutions[method].sum.empty())
      spoken << qt(board.solutions[method].heading + ": " + board.solutions[method].sum);
  }
  setAccessibleDescription(spoken.join('\n'));
  update();
}

void FigureView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  targets_ = draw_figure(painter, rect(), lesson_session_.board(), look());
}

void FigureView::resizeEvent(QResizeEvent* /*event*/) {
  close_editor();
}

const CellArea* FigureView::cell_at(QPointF pixel) const {
  for (const CellArea& cell : targets_.cells | std::views::reverse) {
    if (cell.area.contains(pixel)) return &cell;
  }
  return nullptr;
}

const Handle* FigureView::handle_at(QPointF pixel) const {
  const auto found = std::ranges::find_if(targets_.handles,
                                          [&](const Handle& handle) { return handle.area.contains(pixel); });
  return found == targets_.handles.end() ? nullptr : &*found;
}

bool FigureView::is_on_point(QPointF pixel) const {
  const std::optional<Vec3> point = cell_point(lesson_session_.board());
  return point && QLineF(camera().project(*point), pixel).length() < std::max(12.0, 0.06 * camera().edge);
}

void FigureView::mousePressEvent(QMouseEvent* event) {
  // The targets must be those of the board as it is now.
  repaint();
  dragged_to_ = event->position();
  drag_ = Drag::none;
  if (is_on_point(dragged_to_)) {
    drag_ = Drag::point;
  } else if (const CellArea* cell = cell_at(dragged_to_)) {
    lesson_session_.choose(CellAddress(cell->place), cell->method);
  } else if (const Handle* handle = handle_at(dragged_to_)) {
    drag_ = Drag::handle;
    dragged_ = *handle;
    lesson_session_.focus_on(dragged_.method);
    drag_handle(dragged_to_);
  } else if (lesson_session_.board().exercise.stage == Stage::cell) {
    drag_ = Drag::camera;
  }
}

void FigureView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF pixel = event->position();
  const QPointF moved = pixel - std::exchange(dragged_to_, pixel);
  const bool takes_click = cell_at(pixel) != nullptr || handle_at(pixel) != nullptr;
  setCursor(is_on_point(pixel) ? Qt::SizeAllCursor
                               : (takes_click ? Qt::PointingHandCursor : Qt::ArrowCursor));
  if (!event->buttons().testFlag(Qt::LeftButton)) return;
  if (drag_ == Drag::point) drag_point(pixel);
  if (drag_ == Drag::handle) drag_handle(pixel);
  if (drag_ != Drag::camera) return;
  targets_.camera.turn_degrees -= moved.x() / 3;
  targets_.camera.tilt_degrees = std::clamp(camera().tilt_degrees + moved.y() / 3, -85.0, 85.0);
  update();
}

void FigureView::drag_handle(QPointF pixel) {
  const QRectF& area = dragged_.area;
  const double across = std::clamp((pixel.x() - area.left()) / area.width(), 0.0, 1.0);
  const double down = std::clamp((pixel.y() - area.top()) / area.height(), 0.0, 1.0);
  const double number = std::round(100 * std::lerp(dragged_.range.low, dragged_.range.high, across)) / 100;
  // A key may have gone to another step in the middle of the drag.
  lesson_session_.edit([&](Exercise& exercise) {
    if (dragged_.kind == Handle::Kind::point && exercise.stage == Stage::kernel)
      exercise.point = Vec3{std::clamp(number, -0.5, static_cast<double>(exercise.from[0]) - 0.5)};
    if (dragged_.kind == Handle::Kind::frequency && exercise.frequency) exercise.frequency = number;
    if (dragged_.kind == Handle::Kind::magnifier && exercise.picture)
      exercise.point = Vec3{std::round(1000 * across) / 1000, std::round(1000 * down) / 1000};
  });
}

void FigureView::drag_point(QPointF pixel) {
  const std::optional<Vec3> from = cell_point(lesson_session_.board());
  if (!from) return;
  // Against a face, the point slides along it to stay under the pointer, so every corner can be reached.
  Vec3 point = *from;
  for (int pass = 0; pass < 40; ++pass) {
    const QPointF gap = (pixel - camera().project(point)) / camera().edge;
    point = point + gap.x() * camera().right() + gap.y() * camera().down();
    for (double& part : point) part = std::clamp(part, 0.0, 1.0);
  }
  for (double& part : point) part = std::round(part * 100) / 100;
  lesson_session_.edit([&](Exercise& exercise) {
    exercise.point = point;
    exercise.chosen.reset();
  });
}

void FigureView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (cell_at(event->position()) != nullptr) open_editor({});
}

void FigureView::keyPressEvent(QKeyEvent* event) {
  const bool enters = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (!editor_->isHidden()) {
    if (event->key() == Qt::Key_Escape) close_editor();
  } else if (event->key() == Qt::Key_Escape) {
    if (lesson_session_.board().exercise.stage != Stage::kernel) lesson_session_.choose(std::nullopt, 0);
  } else if (enters || event->key() == Qt::Key_F2) {
    open_editor({});
  } else if (!event->text().isEmpty() && event->text().front().isPrint()) {
    open_editor(event->text());
  } else {
    QWidget::keyPressEvent(event);
  }
}

void FigureView::open_editor(const QString& typed) {
  const FigureState& board = lesson_session_.board();
  const std::optional<CellAddress>& place = board.exercise.chosen;
  if (!place || board.is_result(*place) || board.exercise.values.empty()) return;
  const double em = type_size(size(), lesson_session_.large_type());
  QFont large = font();
  large.setPixelSize(qRound(1.2 * em));
  editor_->setFont(large);
  const QRect cell = area_of(*place, board.focus).toRect();
  QRect area({}, QSize(std::clamp<int>(cell.width() - 6, 4 * em, 8 * em), qRound(2 * em)));
  area.moveCenter(cell.center());
  editor_->setGeometry(area);
  const double value = board.exercise.values[flat_index(place->index, board.exercise.given_size())];
  editor_->setText(typed.isEmpty() ? QString::number(value + board.exercise.offset, 'g', 15) : typed);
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
  const std::string refusal = lesson_session_.edit([&](Exercise& exercise) {
    exercise.values[flat_index(exercise.chosen.value().index, exercise.given_size())] =
        typed_number(typed.toStdString()) - exercise.offset;
  });
  if (refusal.empty()) return;
  if (still_typing) {
    open_editor(typed);
    editor_->selectAll();
  }
  refusal_->setText(sentence(refusal) + '.');
  refusal_->adjustSize();
  refusal_->move(std::max(0, std::min(editor_->x(), width() - refusal_->width())),
                 editor_->geometry().bottom() + 6);
  refusal_->show();
}

}  // namespace voxscope
