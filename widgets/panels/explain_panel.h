#pragma once

#include "widgets/controls/controls.h"
#include "widgets/controls/table_view.h"
#include "widgets/session/session.h"

namespace voxscope {

/// The explained voxel's position, its sum written out, and a table of its taps.
class ExplainPanel : public QWidget {
 public:
  explicit ExplainPanel(Session& session);

  Table table() const { return taps_->table(); }

 private:
  void refresh();

  Session& session_;
  QComboBox* step_;
  QLabel* heading_;
  QLabel* sum_;
  QLabel* hint_;
  TableView* taps_;
};

}  // namespace voxscope
