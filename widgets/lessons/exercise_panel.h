#pragma once

#include "widgets/controls/controls.h"
#include "widgets/lessons/lesson_session.h"

namespace voxscope {

/// The controls under a lesson's figure, as the library lists them.
class ExercisePanel : public QWidget {
 public:
  /// `on_entry` follows each change, so that the keys can go back to the figure. `own_picture` asks for a
  /// file.
  ExercisePanel(LessonSession& lesson_session, QAction* own_picture, std::function<void()> on_entry);

 private:
  struct Built {
    QLabel* label;
    QWidget* widget;
  };

  void refresh();
  void arrange(const std::vector<Control>& controls);
  QWidget* build(const Control& control);
  void enter(const std::string& name, const QString& entry);

  LessonSession& lesson_session_;
  QAction* own_picture_;
  std::function<void()> on_entry_;
  std::array<QHBoxLayout*, 3> rows_{};
  QLabel* refusal_;
  /// Every control that was ever shown. One that goes is only hidden, since it may be in the middle of a
  /// click.
  std::map<std::string, Built> built_;
  std::vector<std::string> shown_;
};

}  // namespace voxscope
