#pragma once

#include <QOffscreenSurface>
#include <QTimer>
#include <QWidget>

#include "widgets/views/volume_scene.h"

namespace voxscope {

/// Shows the latest picture of a VolumeScene, which renders in the background, and turns it with the mouse.
class VolumeView : public QWidget {
 public:
  VolumeView(Session& session, std::function<void()> on_double_click);
  ~VolumeView() override;

  void fit();
  void zoom(double factor);
  bool busy() const { return rest_.isActive() || long_rest_.isActive() || worker_.busy(); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  VolumeRequest current_request() const;
  void follow_session();
  void turn(QPointF degrees);
  void render(Quality quality);

  Session& session_;
  std::function<void()> on_double_click_;
  Orbit orbit_;
  QPointF dragged_to_;
  VolumeRequest shown_;
  VolumePicture picture_;
  /// Runs out when nothing has changed for a moment, which is the time for a fine picture.
  QTimer rest_;
  /// The same, a while after that picture, for the finer copy.
  QTimer long_rest_;
  QOffscreenSurface surface_;
  /// Touched on the worker's thread alone.
  std::unique_ptr<VolumeScene> scene_;
  Worker worker_;
};

}  // namespace voxscope
