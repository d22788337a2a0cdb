#pragma once

#include <QWidget>

#include "widgets/session/session.h"

namespace voxscope {

/// The values of the layer whose contrast is being set, with its two limits as handles. Dragging between them
/// moves both.
class Histogram : public QWidget {
 public:
  explicit Histogram(Session& session);

  /// Where a value is drawn.
  double x_of(double value) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  enum class Grip { low, high, both };

  const ShownImage* image() const;
  ValueRange axis() const;
  Grip grip_at(double x) const;

  Session& session_;
  std::optional<Grip> grip_;
  double pressed_x_ = 0;
  ValueRange pressed_window_;
  /// The axis holds still during a drag.
  ValueRange pressed_axis_;
};

}  // namespace voxscope
