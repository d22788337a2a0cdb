#pragma once

#include <QLabel>
#include <QTabWidget>

#include "widgets/charts/profile_chart.h"
#include "widgets/charts/time_chart.h"
#include "widgets/controls/table_view.h"
#include "widgets/panels/score_page.h"
#include "widgets/panels/statistics_page.h"

namespace voxscope {

/// What the filters give: the plan, each label's change, statistics, a line profile, a course in time, and
/// scores.
class ResultsPanel : public QTabWidget {
 public:
  ResultsPanel(Session& session, Measurer& measurer);

  /// Of the page that is showing.
  Table table() const;
  bool busy() const { return time_->busy() || scores_->busy(); }

 private:
  void refresh();
  void refresh_labels();

  Session& session_;
  Measurer& measurer_;
  QLabel* label_note_;
  TableView* labels_;
  StatisticsPage* statistics_;
  ProfileChart* profile_;
  TimeChart* time_;
  ScorePage* scores_;
};

}  // namespace voxscope
