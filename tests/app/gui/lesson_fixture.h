#pragma once

#include <QTextDocumentFragment>

#include "app/gui/lesson_window.h"
#include "widgets/lessons/painter.h"
#include "window_fixture.h"

namespace voxscope::testing {

inline CellAddress input(Index x, Index y = 0, Index z = 0) {
  return {true, {x, y, z}};
}
inline CellAddress output(Index x, Index y = 0, Index z = 0) {
  return {false, {x, y, z}};
}

class Lessons : public Workbench {
 public:
  Lessons() {
    user.action("Lessons")->trigger();
    lessons = &user.window().show_lessons();
    user.activate(lessons);
    figure = dynamic_cast<FigureView*>(user.find("Figure"));
  }

  void press(Qt::Key key) const { user.press(key, {}, lessons); }
  void open(const QString& title, int step = 0) const {
    user.choose("Lesson", title);
    while (std::cmp_less(lessons->lesson_session().step_index(), step)) press(Qt::Key_PageDown);
  }
  QPoint centre_of(const CellAddress& place, std::size_t method = 0) const {
    figure->grab();
    return qt(figure->input().area_of(place, method)).center().toPoint();
  }
  void click(const CellAddress& place) const {
    QTest::mouseClick(figure, Qt::LeftButton, {}, centre_of(place));
  }
  /// Near a corner, where there is no text.
  QColor fill_of(const CellAddress& place, std::size_t method = 0) const {
    const QImage drawn = figure->grab().toImage();
    const QRectF area = qt(figure->input().area_of(place, method));
    return drawn.pixelColor((area.topLeft() + QPointF(area.width(), area.height()) / 6).toPoint());
  }
  /// The pixel at these shares of a handle's width and height.
  QPoint in_handle(std::size_t handle, double across, double down) const {
    figure->grab();
    const QRectF area = qt(figure->input().targets().handles.at(handle).area);
    return (area.topLeft() + QPointF(across * area.width(), down * area.height())).toPoint();
  }

  /// Of a place in the 3D cell.
  QPoint pixel_of(const Vec3& point) const {
    return qt(figure->input().targets().camera.project(point)).toPoint();
  }

  const FigureState& board() const { return lessons->lesson_session().board(); }
  const Values& outputs(std::size_t method = 0) const { return board().solutions.at(method).outputs; }
  std::string sum() const { return figure->accessibleDescription().toStdString(); }
  /// What a reader sees of a label with markup.
  std::string shown_text(const QString& label) const {
    return QTextDocumentFragment::fromHtml(user.text(label)).toPlainText().toStdString();
  }

  gui::LessonWindow* lessons;
  FigureView* figure;
};

}  // namespace voxscope::testing
