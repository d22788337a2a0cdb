#pragma once

#include <QAction>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// The words of a lesson's step, with the buttons that move through the lesson.
class StepPanel : public QWidget {
 public:
  /// `next` reveals an open question's answer before it moves on.
  StepPanel(LessonSession& lesson_session, QAction* back, QAction* next, QAction* another);

 private:
  void refresh();

  LessonSession& lesson_session_;
  QLabel* progress_;
  QLabel* title_;
  QLabel* text_;
  QLineEdit* typed_;
  QLabel* marking_;
  QLabel* answer_;
  QLabel* task_;
  QLabel* mistakes_;
  QPushButton* another_;
};

}  // namespace voxscope
