#pragma once

#include <QLabel>
#include <QTabWidget>

#include "widgets/charts/profile_chart.h"
#include "widgets/charts/time_chart.h"
#include "widgets/controls/table_view.h"
#include "widgets/session/measurer.h"

namespace voxscope {

/// What the filters give: the plan, each label's change, statistics, a line profile and a course in time.
class ResultsPanel : public QTabWidget {
 public:
  ResultsPanel(Session& session, Measurer& measurer);

  /// Of the page that is showing.
  Table table() const;
  bool busy() const { return time_->busy(); }

 private:
  void refresh();
  void refresh_labels();

  Session& session_;
  Measurer& measurer_;
  QLabel* label_note_;
  TableView* labels_;
  QLabel* statistics_note_;
  TableView* statistics_;
  ProfileChart* profile_;
  TimeChart* time_;
};

}  // namespace voxscope
