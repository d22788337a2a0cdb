#pragma once

#include <QMainWindow>

#include "app/gui/menus.h"
#include "widgets/compare/comparison_panel.h"
#include "widgets/compare/dump_browser.h"
#include "widgets/files/exporter.h"
#include "widgets/files/reloader.h"
#include "widgets/panels/explain_panel.h"
#include "widgets/panels/layer_list.h"
#include "widgets/panels/results_panel.h"
#include "widgets/views/view_grid.h"

namespace voxscope {
class FilterPanel;
class MethodsPanel;
}  // namespace voxscope

namespace voxscope::gui {

class CasesWindow;
class LessonWindow;

/// Holds the parts of the workbench and places them. What they do is their own business.
class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(const Limits& limits = {});
  ~MainWindow() override;

  /// With no files, shows the phantom and invites one.
  void start(const QStringList& files, const ReadOptions& reading = {});

  /// Once the files that are being opened are there, takes the last three as input, result and reference.
  void compare_last();
  LessonWindow& show_lessons();
  void show_cases();
  /// Returns whether it was saved.
  bool save_workspace();

  Session& session() { return session_; }
  Inspector& inspector() { return inspector_; }
  Opener& opener() { return opener_; }
  Exporter& exporter() { return exporter_; }
  ViewGrid& views() { return *views_; }
  FilterPanel& filters() { return *filters_; }
  ResultsPanel& results() { return *results_; }

  /// The table that is on show.
  Table table() const;
  /// The views, with a comparison's name, verdict and charts.
  QPixmap picture() const;

  /// Nothing is being opened, computed, measured, rendered or saved.
  bool is_idle() const;
  bool is_working_on_files() const { return files_.busy(); }
  /// An error that is on show, if there is one.
  QString problem() const;
  void reset_layout();

 protected:
  bool focusNextPrevChild(bool next) override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_docks(const SharedActions& actions);
  void add_status_bar();
  void show_state();
  void show_mode();
  void share_room();
  void show_stored(const StoredView& stored);
  void invite();
  bool may_discard();

  Session session_;
  Measurer measurer_;
  Inspector inspector_;
  Banner* banner_;
  Worker files_;
  Opener opener_;
  DumpBrowser dumps_;
  LayerList* layer_list_ = nullptr;
  Reloader reloader_;
  Exporter exporter_;
  ViewGrid* views_;
  ResultsPanel* results_;
  QWidget* charts_;
  ComparisonPanel* comparison_ = nullptr;
  ExplainPanel* explanation_;
  FilterPanel* filters_ = nullptr;
  MethodsPanel* methods_;
  QWidget* probe_ = nullptr;
  /// Holds the results, the comparison, the explanation or the methods.
  QDockWidget* findings_ = nullptr;
  LessonWindow* lessons_ = nullptr;
  CasesWindow* cases_;
  /// Runs out once the panels have been laid out anew.
  QTimer settling_;
  /// The heights that the room was last shared out by, so that a divider that was dragged stays until they
  /// change.
  std::array<int, 4> shared_by_{};
  QLabel* convention_;
  QList<QAction*> invitations_;
  QByteArray first_layout_;
};

}  // namespace voxscope::gui
