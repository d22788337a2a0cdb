#pragma once

#include <QAction>
#include <QLabel>
#include <QPushButton>

#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// The words of a lesson's step, with the buttons that move through the lesson.
class StepPanel : public QWidget {
 public:
  /// `next` reveals an open question's answer before it moves on.
  StepPanel(LessonSession& lesson_session, QAction* back, QAction* next);

 private:
  void refresh();

  LessonSession& lesson_session_;
  QLabel* progress_;
  QLabel* title_;
  QLabel* text_;
  QLabel* answer_;
  QLabel* task_;
};

}  // namespace voxscope
