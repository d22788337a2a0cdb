#pragma once

#include <QLabel>
#include <QListWidget>
#include <QPlainTextEdit>

#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// Writes a lesson: its steps in order, and the words of the current one.
class EditorPanel : public QWidget {
 public:
  explicit EditorPanel(LessonSession& lesson_session);

  /// If the figure was changed, asks whether its step is to keep it. False if that is cancelled.
  bool settle_figure();

 private:
  QWidget* make_step_list();
  QWidget* make_figure_buttons();
  void add_line(const QString& name, const QString& hint, const std::function<std::string&(Lesson&)>& words);
  void add_text(const QString& name, const QString& hint, std::string LessonStep::* words, int stretch);
  void remove_step();
  void refresh();

  LessonSession& lesson_session_;
  QListWidget* steps_;
  QLabel* preview_;
  /// The text that was last typed in.
  std::string LessonStep::* previewed_ = &LessonStep::text;
};

}  // namespace voxscope
