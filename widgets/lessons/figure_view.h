#pragma once

#include <QLabel>
#include <QLineEdit>

#include "widgets/lessons/figure.h"
#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// Draws a lesson_session's board. A click chooses a cell, typing changes its value, and a drag moves a
/// point.
class FigureView : public QWidget {
 public:
  explicit FigureView(LessonSession& lesson_session);

  /// As it was last drawn.
  QRectF area_of(const CellAddress& place, std::size_t method = 0) const;
  const Targets& targets() const { return targets_; }
  const CellCamera& camera() const { return targets_.camera; }
  FigureLook look() const;
  /// Chooses the cell so many further on, on the same side. Where there are no cells, it moves the point.
  void choose_neighbour(int steps);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  enum class Drag { none, point, camera, handle };

  void refresh();
  const CellArea* cell_at(QPointF pixel) const;
  const Handle* handle_at(QPointF pixel) const;
  bool is_on_point(QPointF pixel) const;
  void drag_point(QPointF pixel);
  void drag_handle(QPointF pixel);
  void open_editor(const QString& typed);
  void close_editor();
  void take_value();

  LessonSession& lesson_session_;
  Targets targets_;
  QLineEdit* editor_;
  QLabel* refusal_;
  Drag drag_ = Drag::none;
  Handle dragged_;
  QPointF dragged_to_;
};

}  // namespace voxscope
