#pragma once

#include <QComboBox>
#include <QMainWindow>

#include "widgets/lessons/figure_view.h"
#include "widgets/panels/banner.h"

namespace voxscope::gui {

/// A window of its own for the lessons, so that it can fill a projector while the workbench stays as it is.
class LessonWindow : public QMainWindow {
 public:
  explicit LessonWindow(QWidget* parent = nullptr);
  ~LessonWindow() override;

  /// A built-in lesson's name, or a file. A broken one leaves the current lesson as it is.
  void open(const QString& name_or_file);

  const LessonSession& lesson_session() const { return lesson_session_; }
  /// Every change is drawn at once.
  static bool is_idle() { return true; }
  /// An error that is on show, if there is one.
  QString problem() const { return banner_->problem(); }

 private:
  void add_file_menu(QMenu& menu, QToolBar& tools);
  void add_lesson_menu(QMenu& menu, QToolBar& tools);
  void add_view_menu(QMenu& menu, QToolBar& tools);
  void advance();
  bool has_next_lesson() const;
  void export_figure();
  void show_state();

  LessonSession lesson_session_;
  Banner* banner_;
  FigureView* figure_;
  /// The built-in lessons, and then the teacher's own if one is open.
  QComboBox* chooser_;
  QAction* back_ = nullptr;
  QAction* next_ = nullptr;
};

}  // namespace voxscope::gui
