#pragma once

#include <QWidget>

#include "widgets/views/box_handles.h"
#include "widgets/views/slice_canvas.h"
#include "widgets/views/turn_handles.h"

namespace voxscope {

/// One plane through the crosshair, and what the mouse and the keys do there.
class SliceView : public QWidget {
 public:
  SliceView(Session& session, ViewIndex view, std::function<void()> on_double_click);

  void fit();
  /// By a factor, about the crosshair.
  void zoom(double factor);
  /// Zooms in until a pane shows so much around the crosshair.
  void close_up(double millimetres);
  std::vector<Pane> panes() const;

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  enum class Drag { none, crosshair, contrast, zoom, pan, wipe, line, box, turn };

  void refresh();
  void centre_on_crosshair();
  void follow_crosshair();
  void make_room_for_taps();
  /// The method whose title is at a pixel, or empty.
  std::string method_at(QPointF pixel) const;
  Qt::CursorShape cursor_at(QPointF pixel) const;
  Drag drag_for(const QMouseEvent& event) const;
  void drag_to(QPointF pixel, bool is_fine = false);
  void draw_over(QPainter& painter) const;
  void point_at(const Vec3& world, Side side);
  void probe_under_pointer();
  Pane pane_at(QPointF pixel) const;
  Vec3 world_at(QPointF pixel, const Pane& pane) const;
  void zoom_about(QPointF pixel, double factor);
  void step(const Vec3& direction, int voxels);
  bool near_wipe(QPointF pixel) const;

  Session& session_;
  ViewIndex view_;
  std::function<void()> on_double_click_;
  Camera camera_;
  QRectF fitted_bounds_;
  Vec3 followed_{};
  /// What the taps that room was last made for cover.
  QRectF taps_area_;
  std::optional<BoxGrip> grip_;
  std::optional<TurnGrip> turn_;
  SliceCanvas canvas_;
  QWidget* overlay_;
  Drag drag_ = Drag::none;
  /// Where the pointer is, while it is over this view.
  std::optional<QPointF> pointer_;
  QPointF pressed_at_;
  QPointF dragged_to_;
  /// The pointer has left the place where it was pressed, so this is no click.
  bool has_moved_ = false;
  ValueRange pressed_window_;
  int wheel_remainder_ = 0;
};

/// Keys go to the view under the pointer, unless the user is in the middle of typing.
void take_focus_from_pointer(QWidget& view);

}  // namespace voxscope
