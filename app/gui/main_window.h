#pragma once

#include <QMainWindow>

#include "app/gui/exporter.h"
#include "app/gui/opener.h"
#include "widgets/panels/results_panel.h"
#include "widgets/views/view_grid.h"

namespace voxscope::gui {

/// Holds the parts of the workbench and places them. What they do is their own business.
class MainWindow : public QMainWindow {
 public:
  MainWindow();
  ~MainWindow() override;

  /// With no files, shows the phantom and invites one.
  void start(const QStringList& files, const ReadOptions& reading = {});

  Session& session() { return session_; }
  Opener& opener() { return opener_; }
  Exporter& exporter() { return exporter_; }
  ViewGrid& views() { return *views_; }
  ResultsPanel& results() { return *results_; }

  /// Nothing is being opened, computed, measured, rendered or saved.
  bool is_idle() const;
  bool is_working_on_files() const { return files_.busy(); }
  /// An error that is on show, if there is one.
  QString problem() const;
  void reset_layout();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_docks(QAction* save, QAction* copy_command);
  void add_status_bar();
  void show_state();
  void invite();
  bool may_discard();

  Session session_;
  Measurer measurer_;
  Banner* banner_;
  Worker files_;
  Opener opener_;
  Exporter exporter_;
  ViewGrid* views_;
  ResultsPanel* results_;
  QLabel* convention_;
  QList<QAction*> invitations_;
  QByteArray first_layout_;
};

}  // namespace voxscope::gui
