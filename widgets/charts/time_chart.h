#pragma once

#include "widgets/charts/line_chart.h"
#include "widgets/session/session.h"

namespace voxscope {

/// The selected layer if it has frames, or else the topmost visible one that has. Null if none has.
const ShownLayer* time_series(const Session& session);

/// The course in time of the voxel at the crosshair, and of the labelled region that it lies in. Clicking
/// shows that frame.
class TimeChart : public QWidget {
 public:
  explicit TimeChart(Session& session);

  const Table& table() const { return chart_.table; }
  bool busy() const { return worker_.busy(); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  void refresh();

  Session& session_;
  LineChart chart_;
  QRectF plot_;
  /// Stands for what the chart is of.
  std::string key_;
  Worker worker_;
};

}  // namespace voxscope
