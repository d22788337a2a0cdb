#pragma once

#include <QWidget>
#include <memory>

#include "widgets/views/camera.h"

namespace voxscope {

/// Whether this display gives the OpenGL 3.2 that VTK needs.
bool has_opengl();

/// The layers of one view, drawn by VTK.
class SliceCanvas {
 public:
  explicit SliceCanvas(QWidget* parent);
  ~SliceCanvas();

  QWidget* widget() const;
  /// Draws only if something is not as it was.
  void show(const Session& session, ViewIndex view, const std::vector<Pane>& panes);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace voxscope
