#include "widgets/lessons/figure_view.h"

#include <QBuffer>
#include <QMouseEvent>
#include <QSvgGenerator>
#include <QTimer>

#include "widgets/panels/controls.h"
#include "widgets/views/overlay.h"
#include "widgets/views/slice_canvas.h"

namespace voxscope {

FigureView::FigureView(LessonSession& lesson_session)
    : lesson_session_(lesson_session),
      scene_(has_opengl() ? std::make_unique<CellScene>(this) : nullptr),
      overlay_(new Overlay(this, [this](QPainter& painter) { draw(painter); })),
      editor_(new QLineEdit(this)),
      refusal_(make_label("cell refusal", "refusal")) {
  setAccessibleName("Figure");
  setFocusPolicy(Qt::StrongFocus);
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

QRectF FigureView::area_of(const Place& place, std::size_t method) const {
  QRectF area;
  // Methods may share one drawing of what is given.
  for (const CellArea& cell : cells_) {
    if (cell.place == place && (area.isNull() || cell.method == method)) area = cell.area;
  }
  return area;
}

void FigureView::choose_neighbour(int steps) {
  const Exercise& exercise = lesson_session_.board().exercise;
  Place place = exercise.chosen.value_or(Place{exercise.backward || exercise.stage == Stage::statistics});
  const Index3& size = place.in_input ? exercise.from : exercise.to;
  if (exercise.chosen)
    place.index = index_at((flat_index(place.index, size) + count_of(size) + steps) % count_of(size), size);
  lesson_session_.choose(place, lesson_session_.board().focus);
}

QImage FigureView::picture() {
  QImage image(2 * size(), QImage::Format_RGB32);
  image.setDevicePixelRatio(2);
  QPainter painter(&image);
  draw_for_export(painter);
  return image;
}

QByteArray FigureView::svg() {
  QBuffer bytes;
  QSvgGenerator generator;
  generator.setOutputDevice(&bytes);
  generator.setViewBox(rect());
  generator.setResolution(logicalDpiY());
  generator.setTitle(qt(lesson_session_.step().title));
  generator.setDescription("Drawn by Voxscope");
  QPainter painter(&generator);
  draw_for_export(painter);
  painter.end();
  return bytes.data();
}

void FigureView::refresh() {
  close_editor();
  const Board& board = lesson_session_.board();
  QStringList spoken;
  for (const Solution& solution : board.solutions)
    spoken << qt(solution.heading) + (board.hidden || solution.sum.empty() ? "" : qt(": " + solution.sum));
  setAccessibleDescription(spoken.join('\n'));
  frame_cell(camera_, figure_area(), type_size());
  if (scene_) {
    // No larger than the cell needs, since software OpenGL pays for every pixel.
    const QPoint reach(qRound(1.3 * camera_.edge), qRound(1.3 * camera_.edge));
    scene_->widget()->setGeometry(QRect(camera_.centre.toPoint() - reach, camera_.centre.toPoint() + reach) &
                                  rect());
    scene_->widget()->setVisible(board.exercise.stage == Stage::cell);
    if (board.exercise.stage == Stage::cell) scene_->show(board, camera_, Inks(palette()));
  }
  overlay_->update();
}

double FigureView::type_size() const {
  const double fitted = std::min(height() / 36.0, width() / 58.0);
  return std::max(12.0, lesson_session_.large_type() ? 1.45 * fitted : fitted);
}

QRectF FigureView::figure_area() const {
  return QRectF(rect()).adjusted(14, 10, -22, -6);
}

void FigureView::draw(QPainter& painter) {
  const Board& board = lesson_session_.board();
  const Stage stage = board.exercise.stage;
  painter.setFont(font());
  Sheet sheet(painter, palette(), type_size());
  sheet.exporting = painter.device() != overlay_;
  for (const QRect& part :
       QRegion(rect()) - (stage == Stage::cell && scene_ ? scene_->widget()->geometry() : QRect()))
    painter.fillRect(part, sheet.inks.paper);
  painter.setRenderHint(QPainter::Antialiasing);
  if (stage == Stage::row) draw_rows(sheet, figure_area(), board);
  if (stage == Stage::grid) draw_grids(sheet, figure_area(), board);
  if (stage == Stage::statistics) draw_statistics(sheet, figure_area(), board);
  if (stage == Stage::cell) draw_cell_labels(sheet, figure_area(), board, camera_);
  if (stage == Stage::cell && !scene_)
    sheet.tag(camera_.centre, "Drawing the cell needs OpenGL 3.2", sheet.inks.quiet);
  cells_ = std::move(sheet.cells);
}

void FigureView::draw_for_export(QPainter& painter) {
  painter.fillRect(rect(), palette().base());
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  if (scene_ && scene_->widget()->isVisible())
    painter.drawImage(scene_->widget()->geometry(), scene_->picture());
  draw(painter);
}

void FigureView::resizeEvent(QResizeEvent* /*event*/) {
  overlay_->setGeometry(rect());
  refresh();
}

void FigureView::showEvent(QShowEvent* /*event*/) {
  if (!scene_) return;
  // The first picture compiles the shaders, which would otherwise hold up a step in mid-lecture.
  QTimer::singleShot(0, this, [this] {
    const Exercise cell = plain_exercise(Stage::cell);
    scene_->show({cell, {solve(cell, {})}}, camera_, Inks(palette()));
    scene_->picture();
    refresh();
  });
}

void FigureView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange && isVisible()) refresh();
}

const CellArea* FigureView::cell_at(QPointF pixel) const {
  for (const CellArea& cell : cells_ | std::views::reverse) {
    if (cell.area.contains(pixel)) return &cell;
  }
  return nullptr;
}

bool FigureView::is_on_point(QPointF pixel) const {
  const Board& board = lesson_session_.board();
  const std::optional<Vec3> point = board.exercise.stage == Stage::cell ? cell_point(board) : std::nullopt;
  return point && QLineF(camera_.project(*point), pixel).length() < std::max(12.0, 0.06 * camera_.edge);
}

void FigureView::mousePressEvent(QMouseEvent* event) {
  dragged_to_ = event->position();
  const CellArea* cell = cell_at(dragged_to_);
  drag_ = Drag::none;
  if (is_on_point(dragged_to_)) {
    drag_ = Drag::point;
  } else if (cell != nullptr) {
    lesson_session_.choose(Place(cell->place), cell->method);
  } else if (lesson_session_.board().exercise.stage == Stage::cell) {
    drag_ = Drag::camera;
  }
}

void FigureView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF pixel = event->position();
  const QPointF moved = pixel - std::exchange(dragged_to_, pixel);
  setCursor(is_on_point(pixel) ? Qt::SizeAllCursor
                               : (cell_at(pixel) != nullptr ? Qt::PointingHandCursor : Qt::ArrowCursor));
  if (!event->buttons().testFlag(Qt::LeftButton)) return;
  if (drag_ == Drag::camera) {
    camera_.turn_degrees -= moved.x() / 3;
    camera_.tilt_degrees = std::clamp(camera_.tilt_degrees + moved.y() / 3, -85.0, 85.0);
    refresh();
  }
  const std::optional<Vec3> from = cell_point(lesson_session_.board());
  if (drag_ != Drag::point || !from) return;
  // Against a face, the point slides along it to stay under the pointer, so every corner can be reached.
  Vec3 point = *from;
  for (int pass = 0; pass < 40; ++pass) {
    const QPointF gap = (pixel - camera_.project(point)) / camera_.edge;
    point = point + gap.x() * camera_.right() + gap.y() * camera_.down();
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
    lesson_session_.choose(std::nullopt, 0);
  } else if (enters || event->key() == Qt::Key_F2) {
    open_editor({});
  } else if (!event->text().isEmpty() && event->text().front().isPrint()) {
    open_editor(event->text());
  } else {
    QWidget::keyPressEvent(event);
  }
}

void FigureView::open_editor(const QString& typed) {
  const Board& board = lesson_session_.board();
  const std::optional<Place>& place = board.exercise.chosen;
  if (!place || board.is_result(*place) || board.exercise.values.empty()) return;
  QFont large = font();
  large.setPixelSize(qRound(1.2 * type_size()));
  editor_->setFont(large);
  const QRect cell = area_of(*place, board.focus).toRect();
  QRect area({}, QSize(std::clamp<int>(cell.width() - 6, 4 * type_size(), 8 * type_size()),
                       qRound(2 * type_size())));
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
