#pragma once

#include <QTreeWidget>

#include "app/library/comparing/comparing.h"
#include "widgets/charts/bar_chart.h"
#include "widgets/controls/controls.h"

namespace voxscope {

/// The tensors of two dumps in order, with the first that differs marked, and a chart of the error by layer.
class DumpPanel : public QWidget {
 public:
  explicit DumpPanel(std::function<void(std::size_t row)> on_pick);

  void show_dumps(const QString& verdict, const QString& unpaired, const DumpComparison& found);
  QPixmap chart() const { return chart_->grab(); }
  /// Marks a row as the one on show, as if the user had picked it.
  void pick(std::size_t row);

 private:
  void show_chart();

  std::function<void(std::size_t)> on_pick_;
  std::vector<TensorComparison> rows_;
  QLabel* verdict_;
  QLabel* unpaired_;
  QLabel* reservation_;
  BarChart* chart_;
  QTreeWidget* list_;
};

}  // namespace voxscope
