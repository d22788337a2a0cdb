#pragma once

#include <QTreeWidget>

#include "widgets/charts/bar_chart.h"
#include "widgets/controls/controls.h"

namespace voxscope {

/// The tensors of two dumps in order, with the first that differs marked, and a chart of the error by layer.
class DumpPanel : public QWidget {
 public:
  struct Row {
    std::string name;
    /// A sentence.
    std::string verdict;
    bool match = false;
    /// The RMSE as a share of the reference's values. NaN if there is none.
    double error = 0;
  };

  explicit DumpPanel(std::function<void(std::size_t row)> on_pick);

  void show_dumps(const QString& verdict, const QString& unpaired, std::vector<Row> rows);
  /// Marks a row as the one on show, as if the user had picked it.
  void pick(std::size_t row);

 private:
  void show_chart();

  std::function<void(std::size_t)> on_pick_;
  std::vector<Row> rows_;
  QLabel* verdict_;
  QLabel* unpaired_;
  BarChart* chart_;
  QTreeWidget* list_;
};

}  // namespace voxscope
