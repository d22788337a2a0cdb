#pragma once

#include <QComboBox>
#include <QMainWindow>
#include <thread>

#include "widgets/lessons/editor_panel.h"
#include "widgets/lessons/lesson_files.h"

namespace voxscope::gui {

/// A window of its own for the lessons, so that it can fill a projector while the workbench stays as it is.
class LessonWindow : public QMainWindow {
 public:
  explicit LessonWindow(QWidget* parent = nullptr);
  ~LessonWindow() override;

  /// A built-in lesson's name, or a file. A broken one leaves the current lesson as it is, and unsaved work
  /// is asked about.
  void open(const QString& name_or_file);

  const LessonSession& lesson_session() const { return lesson_session_; }
  /// Every change is drawn at once, but for the turns of a picture.
  bool is_idle() const { return !lesson_session_.is_turning(); }
  /// An error that is on show, if there is one.
  QString problem() const { return banner_->problem(); }

 protected:
  void closeEvent(QCloseEvent* event) override;
  /// The workbench takes this window with it, so it too stays open for an unsaved lesson.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void add_file_menu(QMenu& menu, QToolBar& tools);
  void add_export_actions(QMenu& menu, QToolBar& tools);
  void add_lesson_menu(QMenu& menu, QToolBar& tools);
  void add_view_menu(QMenu& menu, QToolBar& tools);
  void advance();
  bool has_next_lesson() const;
  bool may_discard();
  void start_lesson();
  void set_editing(bool editing);
  void save(bool asks_for_name);
  void list_own_lesson(const QString& file);
  void show_state();

  LessonSession lesson_session_;
  Banner* banner_;
  LessonFiles files_;
  FigureView* figure_;
  EditorPanel* editor_;
  QWidget* words_ = nullptr;
  /// The built-in lessons, and then the teacher's own if one is open.
  QComboBox* chooser_;
  int chosen_ = 0;
  QAction* edit_ = nullptr;
  QAction* save_ = nullptr;
  QAction* export_ = nullptr;
  QAction* own_picture_ = nullptr;
  QAction* back_ = nullptr;
  QAction* next_ = nullptr;
  QAction* another_ = nullptr;
  /// Draws the built-in pictures before a lesson has to wait for them.
  std::jthread painter_;
};

}  // namespace voxscope::gui
