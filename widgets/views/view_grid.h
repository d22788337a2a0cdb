#pragma once

#include <QWidget>
#include <array>

#include "widgets/session/session.h"

namespace voxscope {

class SliceView;
class VolumeView;

/// The three slice views and the 3D view, or one of them alone. Without OpenGL, a message in their place.
class ViewGrid : public QWidget {
 public:
  explicit ViewGrid(Session& session);

  // These act on the view that has the focus, which follows the pointer, and on all views if none has.
  void fit();
  void zoom(double factor);
  void toggle_maximised();

  /// Zooms every slice view until the voxels at the crosshair show their values.
  void close_up();
  void fit_all();

  /// The slice view that has the focus, or else the axial one.
  ViewIndex aimed_view() const;
  bool draws() const { return !views_.empty(); }
  bool busy() const;

 private:
  void maximise(QWidget* view);
  void place_views();
  void arrange();
  bool is_aimed_at(const QWidget* view) const;

  Session& session_;
  std::vector<SliceView*> slices_;
  VolumeView* volume_ = nullptr;
  std::vector<QWidget*> views_;
  QWidget* maximised_ = nullptr;
  bool in_rows_ = false;
};

/// Asks for the OpenGL that VTK needs. Call it before the QApplication is made.
void request_opengl();

}  // namespace voxscope
