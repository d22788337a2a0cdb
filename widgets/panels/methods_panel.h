#pragma once

#include <QComboBox>
#include <QLabel>

#include "app/library/scene.h"
#include "widgets/controls/table_view.h"
#include "widgets/session/session.h"

namespace voxscope {

/// Scores the methods that are shown side by side, as `voxscope methods` does, and lists them with the best
/// first.
class MethodsPanel : public QWidget {
 public:
  explicit MethodsPanel(Session& session);

  Table table() const { return scores_->table(); }
  bool busy() const { return worker_.has_work(); }
  Worker& worker() { return worker_; }

 private:
  void follow_session();
  void score();
  void show_ranking(const MethodRanking& ranking);

  Session& session_;
  QComboBox* view_;
  QLabel* headline_;
  TableView* scores_;
  QLabel* note_;
  /// What is scored. Null outside the comparison.
  SourcePtr input_;
  Settings grid_;
  Step step_;
  Worker worker_;
};

}  // namespace voxscope
