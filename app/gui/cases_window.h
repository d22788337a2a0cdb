#pragma once

#include <QCheckBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>

#include "app/library/batch.h"
#include "widgets/session/session.h"

namespace voxscope::gui {

/// Runs the selected layer's steps over a table of cases in the background, as `voxscope batch --qc` does,
/// and then shows each case's snapshot, the worst first.
class CasesWindow : public QDialog {
 public:
  CasesWindow(QWidget* parent, Session& session);

  bool busy() const { return worker_.busy(); }
  Worker& worker() { return worker_; }

 private:
  struct Progress {
    std::atomic<int> done = 0;
    std::atomic<int> cases = 0;
  };

  QWidget* make_form_rows();
  /// The selected layer, or the one that it follows. Null if none is open.
  const Layer* leader() const;
  void start();
  void show_progress();
  void show_findings(const std::vector<CaseFinding>& findings, const Notices& notices);
  void show_case(int row);

  Session& session_;
  QLineEdit* table_ = nullptr;
  QLineEdit* folder_ = nullptr;
  QCheckBox* force_ = nullptr;
  QLabel* steps_;
  QPushButton* run_;
  QPushButton* cancel_;
  QProgressBar* bar_;
  QLabel* status_;
  QLabel* error_;
  QListWidget* list_;
  QLabel* notes_;
  QWidget* picture_;
  QImage snapshot_;
  std::vector<CaseFinding> findings_;
  /// Null unless a run has been started and has not reported.
  std::shared_ptr<Progress> progress_;
  QTimer poll_;
  Worker worker_;
};

}  // namespace voxscope::gui
