#include "widgets/views/slice_view.h"

#include <QApplication>
#include <QLineEdit>
#include <QMouseEvent>
#include <algorithm>
#include <cmath>

#include "widgets/session/edits.h"
#include "widgets/views/annotations.h"
#include "widgets/views/overlay.h"
#include "widgets/views/voxel_marks.h"

namespace voxscope {

namespace {

constexpr double most_zoom = 5000;

}  // namespace

SliceView::SliceView(Session& session, ViewIndex view, std::function<void()> on_double_click)
    : session_(session),
      view_(view),
      on_double_click_(std::move(on_double_click)),
      canvas_(this),
      overlay_(new Overlay(this, [this](QPainter& painter) { draw_over(painter); })) {
  setAccessibleName(std::array{"Axial view", "Coronal view", "Sagittal view"}.at(view));
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(140, 120);
  for (const auto signal : {&Session::scene_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { refresh(); });
  connect(&session, &Session::layers_changed, overlay_, qOverload<>(&QWidget::update));
}

void SliceView::draw_over(QPainter& painter) const {
  annotate(painter, session_, view_, panes());
  if (drag_ == Drag::turn && has_moved_) turn_->draw(painter, dragged_to_);
}

void SliceView::fit() {
  camera_ = {};
  refresh();
  probe_under_pointer();
}

void SliceView::zoom(double factor) {
  zoom_about(panes().back().to_widget.map(session_.scene().planes[view_].project(session_.cursor())), factor);
}

void SliceView::close_up(double millimetres) {
  const Pane pane = panes().back();
  const double across = std::min(pane.area.width(), pane.area.height()) / pane.pixels_per_mm();
  camera_.zoom = std::clamp(camera_.zoom * across / millimetres, 1.0, most_zoom);
  centre_on_crosshair();
  refresh();
  probe_under_pointer();
}

void SliceView::centre_on_crosshair() {
  const Scene& scene = session_.scene();
  camera_.pan = camera_.zoom > 1 ? scene.planes[view_].project(scene.cursor) - session_.bounds(view_).center()
                                 : QPointF();
}

// A view that is zoomed in would lose a crosshair that was moved from elsewhere.
void SliceView::follow_crosshair() {
  const Scene& scene = session_.scene();
  if (std::exchange(followed_, scene.cursor) == scene.cursor || drag_ != Drag::none || camera_.zoom <= 1)
    return;
  const QRectF visible = panes().front().visible_mm() | panes().back().visible_mm();
  // The weights around an explained voxel need room on every side.
  const double margin = scene.explained ? 0.3 * std::min(visible.width(), visible.height()) : 0;
  if (!visible.adjusted(margin, margin, -margin, -margin).contains(scene.planes[view_].project(scene.cursor)))
    centre_on_crosshair();
}

// A wide kernel reaches farther than a close view shows. The user may zoom in again afterwards.
void SliceView::make_room_for_taps() {
  const Scene& scene = session_.scene();
  const QRectF area = taps_area(scene, view_);
  if (std::exchange(taps_area_, area) == area || area.isEmpty()) return;
  const Pane pane = panes().front();
  const QRectF visible = pane.to_widget.inverted().mapRect(pane.area.adjusted(4, 4, -4, -footer_height));
  if (visible.contains(area)) return;
  const double room = std::min(visible.width() / area.width(),
                               (visible.height() - footer_height / pane.pixels_per_mm()) / area.height());
  camera_.zoom = std::clamp(camera_.zoom * std::min(1.0, room), 0.1, most_zoom);
  camera_.pan = area.center() - session_.bounds(view_).center();
}

std::vector<Pane> SliceView::panes() const {
  return camera_.panes(size(), session_.bounds(view_), session_.view(), session_.scene());
}

void SliceView::refresh() {
  // Another scan starts fitted. The same one, to within rounding, keeps its zoom.
  const QRectF bounds = session_.bounds(view_);
  const double change = QLineF(bounds.topLeft(), fitted_bounds_.topLeft()).length() +
                        QLineF(bounds.bottomRight(), fitted_bounds_.bottomRight()).length();
  const QPointF travel = bounds.center() - fitted_bounds_.center();
  const bool is_same_size = std::abs(bounds.width() / fitted_bounds_.width() - 1) +
                                std::abs(bounds.height() / fitted_bounds_.height() - 1) <
                            1e-3;
  // A scan that is shifted by hand must be seen to move, so the camera stays until the scan leaps.
  if (is_same_size && travel.manhattanLength() < 0.3 * bounds.width() && edited_turn(session_)) {
    camera_.pan -= travel;
  } else if (change > 1e-3 * bounds.width()) {
    camera_ = {};
  }
  fitted_bounds_ = bounds;
  follow_crosshair();
  make_room_for_taps();

  const std::vector<Pane> shown = panes();
  canvas_.show(session_, view_, shown);
  overlay_->update();
  session_.set_viewport(view_, {shown.front().visible_mm() | shown.back().visible_mm(),
                                1 / (shown.front().pixels_per_mm() * devicePixelRatio())});
}

void SliceView::resizeEvent(QResizeEvent* /*event*/) {
  canvas_.widget()->setGeometry(rect());
  overlay_->setGeometry(rect());
  taps_area_ = {};
  refresh();
}

SliceView::Drag SliceView::drag_for(const QMouseEvent& event) const {
  if (event.button() == Qt::RightButton) return Drag::zoom;
  if (event.button() == Qt::MiddleButton) return Drag::pan;
  if (event.modifiers().testFlag(Qt::ControlModifier)) return Drag::contrast;
  if (near_wipe(event.position())) return Drag::wipe;
  if (session_.view().drawing_line) return Drag::line;
  if (turn_) return Drag::turn;
  return grip_ ? Drag::box : Drag::crosshair;
}

void SliceView::mousePressEvent(QMouseEvent* event) {
  if (const std::string method = method_at(event->position()); !method.empty())
    return pick_method(session_, method);
  const Pane pane = pane_at(event->position());
  if (session_.view().picking != Picking::nothing && event->button() == Qt::LeftButton && !event->modifiers())
    return pick_point(session_, world_at(event->position(), pane), view_);
  grip_ = BoxGrip::at(session_, view_, pane, event->position());
  turn_ = TurnGrip::at(session_, view_, pane, event->position());
  has_moved_ = false;
  drag_ = drag_for(*event);
  pressed_at_ = dragged_to_ = event->position();
  if (const ShownLayer* target = contrast_target(session_))
    pressed_window_ = target->sides[after_side].paint.window;
  if (drag_ == Drag::crosshair) drag_to(event->position());
}

void SliceView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF pixel = event->position();
  take_focus_from_pointer(*this);
  if (drag_ == Drag::none) setCursor(cursor_at(pixel));
  const Pane pane = pane_at(pixel);
  if (drag_ != Drag::none) {
    drag_to(pixel, event->modifiers().testFlag(Qt::ShiftModifier));
  } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
    session_.move_cursor(world_at(pixel, pane));
  }
  pointer_ = pixel;
  probe_under_pointer();
}

std::string SliceView::method_at(QPointF pixel) const {
  const Pane pane = pane_at(pixel);
  return pane.side >= side_count && header_of(pane).contains(pixel)
             ? session_.scene().methods.at(pane.side - side_count)
             : "";
}

Qt::CursorShape SliceView::cursor_at(QPointF pixel) const {
  if (near_wipe(pixel)) return Qt::SplitHCursor;
  if (!method_at(pixel).empty()) return Qt::PointingHandCursor;
  if (session_.view().picking != Picking::nothing) return Qt::CrossCursor;
  if (const std::optional<TurnGrip> turn = TurnGrip::at(session_, view_, pane_at(pixel), pixel))
    return turn->cursor();
  const std::optional<BoxGrip> grip = BoxGrip::at(session_, view_, pane_at(pixel), pixel);
  return grip ? grip->cursor() : Qt::CrossCursor;
}

// Zooming puts another voxel under a pointer that has not moved.
void SliceView::probe_under_pointer() {
  if (!pointer_) return;
  const Pane pane = pane_at(*pointer_);
  session_.hover(ProbePoint{view_, pane.side, world_at(*pointer_, pane)});
}

void SliceView::drag_to(QPointF pixel, bool is_fine) {
  has_moved_ |= QLineF(pressed_at_, pixel).length() >= 3;
  if (!has_moved_ && (drag_ == Drag::box || drag_ == Drag::turn)) return;
  const Pane pane = pane_at(pressed_at_);
  const QPointF moved = pixel - std::exchange(dragged_to_, pixel);
  switch (drag_) {
    case Drag::crosshair:
      return point_at(world_at(pixel, pane), pane.side);
    case Drag::zoom:
      return zoom_about(pressed_at_, std::exp(-moved.y() / 100));
    case Drag::pan:
      camera_.pan -= QPointF(moved.x(), -moved.y()) / pane.pixels_per_mm();
      return refresh();
    case Drag::wipe:
      return session_.change_view(
          [&](ViewSettings& view) { view.wipe = std::clamp(pixel.x() / width(), 0.02, 0.98); });
    case Drag::turn:
      overlay_->update();
      return turn_->drag_by(session_, pixel - moved, pixel, is_fine);
    case Drag::box:
      set_box(session_, grip_->moved_to(world_at(pixel, pane)));
      if (session_.view().drawing_box)
        session_.change_view([](ViewSettings& view) { view.drawing_box = false; });
      return;
    case Drag::line:
      return session_.change_view([&](ViewSettings& view) {
        view.line_view = view_;
        view.line = {pane.to_plane(pressed_at_), pane.to_plane(pixel)};
      });
    default:
      // Rightwards widens the window, and upwards raises its level.
      const QPointF total = pixel - pressed_at_;
      const double range = pressed_window_.high - pressed_window_.low;
      const double level = pressed_window_.low + range * (0.5 - total.y() / 250);
      const double half = range / 2 * std::exp(total.x() / 200);
      set_window(session_, ValueRange{level - half, level + half}, Document::Edit::gesture);
  }
}

void SliceView::point_at(const Vec3& world, Side side) {
  const ShownLayer* shown = session_.shown_selection();
  if (!session_.question() || shown == nullptr) return session_.move_cursor(world);
  // On the voxel's centre, so that the slices through it are those that it is joined to.
  const Geometry& grid = shown->on(side).info().geometry;
  session_.move_cursor(grid.to_world(to_vec3(nearest_voxel(grid, world))));
  session_.set_question(VoxelQuestion{side == before_side, session_.question()->step});
}

void SliceView::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (drag_ == Drag::turn && !has_moved_) session_.move_cursor(world_at(pressed_at_, pane_at(pressed_at_)));
  overlay_->update();
  if (std::exchange(drag_, Drag::none) == Drag::line)
    session_.change_view([](ViewSettings& view) { view.drawing_line = false; });
  session_.end_gesture();
}

void SliceView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (session_.view().picking != Picking::nothing) return mousePressEvent(event);
  if (session_.scene().methods.empty()) on_double_click_();
}

void SliceView::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  session_.hover(std::nullopt);
}

void SliceView::wheelEvent(QWheelEvent* event) {
  constexpr int notch = QWheelEvent::DefaultDeltasPerStep;
  const int turned = event->angleDelta().y();
  if (event->modifiers().testFlag(Qt::ControlModifier) || session_.only_view()) {
    return zoom_about(event->position(), std::pow(1.25, static_cast<double>(turned) / notch));
  }
  // A touchpad sends small parts of a notch.
  wheel_remainder_ += turned;
  step(session_.scene().planes[view_].normal, wheel_remainder_ / notch);
  wheel_remainder_ %= notch;
}

void SliceView::keyPressEvent(QKeyEvent* event) {
  const ViewPlane& plane = session_.scene().planes[view_];
  const int key = event->key();
  if (key == Qt::Key_Escape) return start_picking(session_, Picking::nothing);
  if (key == Qt::Key_PageUp || key == Qt::Key_PageDown)
    return step(plane.normal, key == Qt::Key_PageUp ? 1 : -1);
  if (key == Qt::Key_Up || key == Qt::Key_Down) return step(plane.up, key == Qt::Key_Up ? 1 : -1);
  if (key == Qt::Key_Right || key == Qt::Key_Left) return step(plane.right, key == Qt::Key_Right ? 1 : -1);
  QWidget::keyPressEvent(event);
}

Pane SliceView::pane_at(QPointF pixel) const {
  const std::vector<Pane> all = panes();
  return *std::find_if(all.begin(), all.end() - 1, [&](const Pane& pane) {
    return pixel.x() < pane.area.right() &&
           (pixel.y() < pane.area.bottom() || pane.area.top() == all.back().area.top());
  });
}

Vec3 SliceView::world_at(QPointF pixel, const Pane& pane) const {
  return session_.scene().planes[view_].unproject(pane.to_plane(pixel), session_.cursor());
}

void SliceView::zoom_about(QPointF pixel, double factor) {
  const QPointF held = pane_at(pixel).to_plane(pixel);
  camera_.zoom = std::clamp(camera_.zoom * factor, 0.1, most_zoom);
  camera_.pan += held - pane_at(pixel).to_plane(pixel);
  refresh();
  probe_under_pointer();
}

void SliceView::step(const Vec3& direction, int voxels) {
  const ShownLayer* shown = session_.shown_selection();
  if (shown == nullptr || voxels == 0) return;
  const Side side =
      session_.question() && session_.question()->backward ? before_side : session_.view().side();
  session_.move_cursor(session_.cursor() +
                       voxels * voxel_step(shown->sides[side].info().geometry, direction));
}

bool SliceView::near_wipe(QPointF pixel) const {
  return session_.view().arrangement == Arrangement::wipe &&
         std::abs(pixel.x() - panes().back().area.left()) <= 6;
}

void take_focus_from_pointer(QWidget& view) {
  const auto* field = qobject_cast<QLineEdit*>(QApplication::focusWidget());
  if (!view.hasFocus() && (field == nullptr || !field->isModified())) view.setFocus(Qt::MouseFocusReason);
}

}  // namespace voxscope
