#pragma once

#include <QLabel>
#include <QLineEdit>

#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// Paints a lesson's figure, passes the pointer and the keys on, and holds the field that types over a cell.
class FigureView : public QWidget {
 public:
  explicit FigureView(LessonSession& lesson_session);

  FigureInput& input() { return input_; }
  ink::FigureLook look() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void refresh();
  void open_editor(const QString& typed);
  void close_editor();
  void take_value();

  LessonSession& lesson_session_;
  FigureInput input_;
  QLineEdit* editor_;
  QLabel* refusal_;
};

}  // namespace voxscope
