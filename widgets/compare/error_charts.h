#pragma once

#include "widgets/charts/bar_chart.h"
#include "widgets/controls/controls.h"
#include "widgets/session/inspector.h"

namespace voxscope {

/// A comparison's error in each slice, which a click goes to, and its histogram.
class ErrorCharts : public QWidget {
 public:
  ErrorCharts(Session& session, Inspector& inspector);

 private:
  /// The crosshair's voxel, channel and frame, in the order of a Comparison's slices.
  std::array<Index, image_rank> position() const;
  int axis() const;
  void go_to(std::size_t slice);
  void offer_axes(const Comparison& comparison);
  void show_slices();
  void show_histogram();

  Session& session_;
  Inspector& inspector_;
  QComboBox* axis_;
  /// The user has picked an axis, which then stays.
  bool axis_chosen_ = false;
  QLabel* slices_title_ = nullptr;
  BarChart* slices_;
  BarChart* histogram_;
};

}  // namespace voxscope
