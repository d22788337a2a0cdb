#pragma once

#include "widgets/charts/line_chart.h"
#include "widgets/controls/controls.h"
#include "widgets/controls/table_view.h"
#include "widgets/session/measurer.h"

namespace voxscope {

/// The statistics of the image on show, as a table, or for its structures as cumulative histograms.
class StatisticsPage : public QWidget {
 public:
  explicit StatisticsPage(Measurer& measurer);

  /// Of what is showing.
  Table table() const;

 private:
  void refresh();

  Measurer& measurer_;
  QLabel* note_;
  QComboBox* form_;
  QLabel* warning_;
  TableView* table_;
  LineChart curves_;
  QWidget* chart_;
};

}  // namespace voxscope
