#pragma once

#include "widgets/controls/controls.h"
#include "widgets/controls/table_view.h"
#include "widgets/session/session.h"

namespace voxscope {

/// The scores of a predicted label map, the worst first. A click on a row goes to its farthest point.
class ScorePage : public QWidget {
 public:
  explicit ScorePage(Session& session);

  Table table() const { return table_->table(); }
  bool busy() const { return worker_.has_work(); }

 private:
  void follow_session();
  void show_scores(std::vector<LabelScore> scores);

  Session& session_;
  QLabel* key_;
  QLabel* summary_;
  TableView* table_;
  std::array<SourcePtr, 2> scored_;
  std::vector<LabelScore> scores_;
  Worker worker_;
};

}  // namespace voxscope
