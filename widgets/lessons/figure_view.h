#pragma once

#include <QLabel>
#include <QLineEdit>

#include "widgets/lessons/cell_scene.h"

namespace voxscope {

/// Draws a lesson_session's board. A click chooses a cell, and typing changes its value.
class FigureView : public QWidget {
 public:
  explicit FigureView(LessonSession& lesson_session);

  /// As it was last drawn.
  QRectF area_of(const Place& place, std::size_t method = 0) const;
  const CellCamera& camera() const { return camera_; }
  /// Chooses the cell so many further on, on the same side.
  void choose_neighbour(int steps);

  /// At twice the size on screen.
  QImage picture();
  /// Lines and text stay as they are; the 3D cell is a picture beneath them.
  QByteArray svg();

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void changeEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  enum class Drag { none, point, camera };

  void refresh();
  double type_size() const;
  QRectF figure_area() const;
  void draw(QPainter& painter);
  void draw_for_export(QPainter& painter);
  const CellArea* cell_at(QPointF pixel) const;
  bool is_on_point(QPointF pixel) const;
  void open_editor(const QString& typed);
  void close_editor();
  void take_value();

  LessonSession& lesson_session_;
  CellCamera camera_;
  /// Null without OpenGL.
  std::unique_ptr<CellScene> scene_;
  QWidget* overlay_;
  QLineEdit* editor_;
  QLabel* refusal_;
  std::vector<CellArea> cells_;
  Drag drag_ = Drag::none;
  QPointF dragged_to_;
};

}  // namespace voxscope
